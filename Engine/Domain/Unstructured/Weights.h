#pragma once

#include "Domain/Unstructured/GraphView.h"

namespace eddyline {

/// Owns what a WeightsView refers to, in the memory of a context.
struct GradientWeights {
  /// Both are empty if the stencils are just the neighbours, as in most meshes of hexahedra.
  Buffer<int> starts, others;
  Buffer<std::byte> factors;
  bool areDouble;

  /// For GraphView::with().
  WeightsView view() const { return {{starts.data(), others.data()}, factors.data(), areDouble}; }
  std::size_t bytes() const { return starts.bytes() + others.bytes() + factors.bytes(); }
};

struct WeightsRequest {
  GraphView graph;  ///< In the context.
  GraphView onHost; ///< The same graph.
  bool inDouble;
  int threads;
  std::function<void(std::size_t bytes)> makeRoom; ///< Throws unless the context can have more.
};

template <class Context>
GradientWeights findWeights(const Context& context, const WeightsRequest& request);

/// What a difference to another sample adds to a gradient.
template <class Real>
struct WeightTerm {
  int other;
  Vector<Real> weight;
};

/// The terms of one sample after another, each with one for each other sample, in their order.
template <class Real>
struct WeightTerms {
  std::vector<WeightTerm<Real>> terms;
  std::vector<int> counts;

  /// Finds the terms of samples that read more than their neighbours. `graph` is on the host.
  WeightTerms(const GraphView& graph, Row<const int> samples);
  WeightTerms() = default;
};

template <class Real>
EDDYLINE_HD Vector<Real> roundedTo(const Vector<double>& weight) {
  return {{Real(weight[0]), Real(weight[1]), Real(weight[2])}};
}

} // namespace eddyline
