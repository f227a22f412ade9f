#pragma once

#include "Domain/Unstructured/Fit.h"

namespace eddyline {

/// The gradients of `Count` components at a sample of a mesh.
template <class Real, int Count>
struct Slopes {
  Values<Vector<Real>, Count> of{}; ///< NaN unless they are known.
  bool isKnown = true;

  /// `read(sample)` gives the components. The weights that are kept serve unless they would read an
  /// invalid sample. Weighting differences, not values, makes a large offset in the data harmless.
  EDDYLINE_EITHER_SIDE
  template <class Weight, class F>
  EDDYLINE_HD Slopes(const GraphView& graph, const Vector<Weight>* weights,
                     const std::uint32_t* valid, int sample, F read) {
    const Values<Real, Count> own = read(sample);
    const ListsView& stencils = graph.weights.stencils;
    const int first = stencils.starts[sample], end = stencils.starts[sample + 1];
    bool suffices = end > first;
    for (int i = first; i < end; ++i) {
      const int other = stencils.items[i];
      const Vector<Weight> weight = weights[i];
      const Values<Real, Count> theirs = read(other);
      suffices &= hasBit(valid, other);
      EDDYLINE_UNROLL
      for (int k = 0; k < 3 * Count; ++k)
        of[k / 3][k % 3] = multiplyAdd(static_cast<Real>(weight[k % 3]), theirs[k / 3] - own[k / 3],
                                       of[k / 3][k % 3]);
    }
    if (!suffices)
      *this = fitted(graph, valid, sample, read);
  }

private:
  Slopes() = default;

  EDDYLINE_EITHER_SIDE
  template <class F>
  EDDYLINE_HD_OUTLINE static Slopes fitted(const GraphView& graph, const std::uint32_t* valid,
                                           int sample, F read) {
    const Vicinity near(graph, valid, sample);
    const LinearFit fit = LinearFit::around(near);
    const Values<Real, Count> own = read(sample);
    Values<Vector<double>, Count> sums{};
    forEachWeight(near, fit, [&](int other, const Vector<double>& weight) {
      const Values<Real, Count> theirs = read(other);
      for (int c = 0; c < Count; ++c)
        sums[c] = sums[c] + weight * (double{theirs[c]} - own[c]);
    });
    Slopes slopes;
    slopes.isKnown = fit.isUsable;
    for (int k = 0; k < 3 * Count; ++k)
      slopes.of[k / 3][k % 3] = static_cast<Real>(fit.isUsable ? sums[k / 3][k % 3] : NAN);
    return slopes;
  }
};

} // namespace eddyline
