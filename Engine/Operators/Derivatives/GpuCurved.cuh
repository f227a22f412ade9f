// Derivatives on a curved grid, on the GPU.
#pragma once

#include "Operators/Derivatives/Frame.h"
#include "Operators/Derivatives/GpuSweep.cuh"

namespace eddyline::device {

/// Calls `write(lanes, block, offset, validBits, gradientsOf)`, where `lanes` is a constant: first
/// as if all samples were interior and regular, and then again for each sample that is not.
template <class Shape, class Real, class Form, class Write>
__device__ __forceinline__ void differentiateCurved(const DerivativeStencil& stencil,
                                                    const StageArgs& args, Write write) {
  using Block = BlockDerivatives<Shape, Real>;
  constexpr int lanes = lanesOf<Real>, reach = Form::radius == 1 ? 2 : 0;
  [[maybe_unused]] const auto interior = [&](const auto& block, int offset, std::uint32_t valid) {
    const Block positions = block.ofPositions();
    Values<Vector<Real>, lanes> slopes[3];
    Lanes<Real, lanes> x[3];
#pragma unroll
    for (int w = 0; w < 3; ++w) {
      slopes[w] = central<Form>(positions, offset, w, 1);
      x[w] = loadLanes<lanes>(positions.at({block.star.centre, offset}, 0) + w * Shape::size);
    }
    Tensor<Real> toWorld[lanes];
    std::uint32_t irregular = 0;
#pragma unroll
    for (int lane = 0; lane < lanes; ++lane) {
      const Frame<Real> frame =
          frameOf<activeAxes<Shape>, Real>({{slopes[0][lane], slopes[1][lane], slopes[2][lane]}},
                                           {{x[0][lane], x[1][lane], x[2][lane]}});
      toWorld[lane] = frame.toWorld;
      irregular |= frame.irregular << lane;
    }
    write(std::integral_constant<int, lanes>{}, block, offset, valid, [&](int component) {
      Values<Vector<Real>, lanes> gradients = central<Form>(block, offset, component, 1);
#pragma unroll
      for (int lane = 0; lane < lanes; ++lane)
        gradients[lane] = toWorld[lane] * gradients[lane];
      return gradients;
    });
    return irregular & valid;
  };
  const auto edge = [&](const Block& block, int offset, const StarValidity<Shape>& validity) {
    const Block positions = block.ofPositions();
    const Real* const x = positions.at({block.star.centre, offset}, 0);
    const Frame<Real> frame = frameOf<activeAxes<Shape>>(
        positions.template atEdge<reach>(validity, offset, Values<int, 3>{{0, 1, 2}}, 1),
        {{x[0], x[Shape::size], x[2 * Shape::size]}});
    const bool isValid = !Form::isGeneral || block.valid()[{block.star.centre, offset}];
    const bool mends = isValid && frame.irregular != 0;
    MendedFrame<Shape, Real> mended;
    if (mends)
      mended = {args, stencil, {block.star.centre, offset}};
    write(std::integral_constant<int, 1>{}, block, offset, isValid ? 1 : 0, [&](int component) {
      return Values<Vector<Real>, 1>{
          {mends ? mended.gradient(component)
                 : frame.toWorld * block.template atEdge<reach>(
                                       validity, offset, Values<int, 1>{{component}}, 1)[0]}};
    });
    if (mends)
      mended.finish();
  };
  if constexpr (Form::isGeneral)
    differentiateEach<Shape, Real>(stencil, args, edge);
  else
    differentiate<Shape, Real, Form>(stencil, args, interior, edge);
}

} // namespace eddyline::device
