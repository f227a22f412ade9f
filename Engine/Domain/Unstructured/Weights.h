#pragma once

#include "Domain/Unstructured/GraphView.h"

#include <optional>

namespace eddyline {

/// Owns what a WeightsView refers to.
struct GradientWeights {
  /// Empty if the stencils are just the neighbours, as in most meshes of hexahedra.
  std::optional<Lists> stencils;
  HostArray<std::byte> factors;
  bool areDouble;

  /// `graph` is on the host.
  GradientWeights(const GraphView& graph, bool inDouble, int threads);

  /// Reads each array at the address that `copy(array)` returns, for GraphView::with().
  template <class F>
  WeightsView view(F copy) const {
    return {stencils ? stencils->view(copy) : ListsView{}, copy(factors), areDouble};
  }
};

} // namespace eddyline
