// Smoothing that keeps slopes: the value at each sample of the linear function that fits its window
// best. The sums that the fit needs are taken one axis at a time, in double. With w the weights of
// the valid samples, and x, y, z their distances, a field holds after each axis:
//
//     axis 0:  w, wx, wxx                 and for each component f:  wf, wfx
//     axis 1:  also wy, wxy, wyy                                     also wfy
//     axis 2:  also wz, wxz, wyz, wzz                                also wfz
//
// The sweep along the last axis does not store its sums, but solves for the fit.
#pragma once

#include "Operators/Smooth/Smoothing.h"

namespace eddyline {

struct FitStencil : SmoothingStencil {
  int axis, radius;
  std::size_t weights; ///< Where the program's tables have the weights: 2 radius + 1 doubles.

  EDDYLINE_HD static constexpr int weightSums(int axes) { return (axes + 1) * (axes + 2) / 2; }
  EDDYLINE_HD static constexpr int sumsAfter(int axes, int components) {
    return weightSums(axes) + components * (axes + 1);
  }
};

template <class Context>
void sweep(const Context& context, const FitStencil& stencil, const StageArgs& args);

} // namespace eddyline
