#include "Operators/Derivatives/GpuCurved.cuh"
#include "Operators/Derivatives/GpuQuantities.cuh"

#include <array>

namespace eddyline {
namespace {

using namespace device;

/// The threads that each multiprocessor is to hold, which caps the registers of each thread.
template <class Form, class Offered>
constexpr int residentThreads = Form::isGeneral || Form::curved            ? 512
                                : Form::radius == 1 && Offered::count <= 2 ? 1024
                                                                           : 768;

/// Writes the wanted quantities of `N` samples, given `derivatives(c)` of velocity component c
/// along the grid's axes.
template <int N, class Form, class Offered, class Shape, class Real, class F>
__device__ __forceinline__ void writeQuantities(const BlockDerivatives<Shape, Real>& block,
                                                int offset, std::uint32_t valid, F derivatives) {
  const Slot slot{block.star.centre, offset};
  Tensor<Real> gradients[N];
#pragma unroll
  for (int c = 0; c < 3; ++c) {
    const Values<Vector<Real>, N> alongGrid = derivatives(c);
#pragma unroll
    for (int lane = 0; lane < N; ++lane)
      gradients[lane][c] =
          block.isMissing(c) ? Vector<Real>{} : toWorld<Form>(block, alongGrid[lane]);
  }

  // The velocity is loaded anew for the few formulas that use it, not kept in registers for all.
  const auto velocityAt = [&](int lane) {
    Vector<Real> u;
#pragma unroll
    for (int c = 0; c < 3; ++c)
      u[c] = block.isMissing(c) ? 0 : block.at(slot, block.velocityComponents()[c])[lane];
    return u;
  };
  if (Form::withMetric && block.args.mapping.hasMetric()) {
#pragma unroll
    for (int lane = 0; lane < N; ++lane)
      gradients[lane] = block.metricAt(offset + lane).gradient(velocityAt(lane), gradients[lane]);
  }

  Offered::forEach([&](auto quantity, int) {
    using Quantity = decltype(quantity);
    using Result = QuantityResult<Quantity, Real>;
    const FieldRef& out = block.args.outputs[Quantities::numberOf<Quantity>()];
    if (out.data == nullptr)
      return;
    typename Result::Type results[N];
#pragma unroll
    for (int lane = 0; lane < N; ++lane)
      results[lane] =
          Quantity::of(Flow<Real>{velocityAt(lane), gradients[lane], block.lattice->normal,
                                  static_cast<const VortexStencil&>(block.stencil).omegaFloor});
#pragma unroll
    for (int c = 0; c < Result::components; ++c)
      storeLanes<Shape, N>(out, slot, c, valid, block.args.fill,
                           [&](int lane) { return results[lane][c]; });
  });
}

template <class Shape, class Real, class Form, class Offered>
__global__ void __launch_bounds__(threadsOf<Shape, Real>,
                                  residentThreads<Form, Offered> / threadsOf<Shape, Real>)
    vortexKernel(const __grid_constant__ VortexStencil stencil,
                 const __grid_constant__ StageArgs args) {
  using Block = BlockDerivatives<Shape, Real>;
  differentiate<Shape, Real, Form>(
      stencil, args,
      [](const Block& block, int offset, std::uint32_t valid) {
        writeQuantities<lanesOf<Real>, Form, Offered>(block, offset, valid, [&](int c) {
          return central<Form>(block, offset, block.velocityComponents()[c], 1);
        });
      },
      [](const Block& block, int offset, const StarValidity<Shape>& validity) {
        constexpr int reach = Form::radius == 1 ? 2 : 0;
        const Tensor<Real> alongGrid =
            block.template atEdge<reach>(validity, offset, block.velocityComponents(), 1);
        writeQuantities<1, Form, Offered>(
            block, offset, 1, [&](int c) { return Values<Vector<Real>, 1>{{alongGrid[c]}}; });
      });
}

template <class Shape, class Real, class Form, class Offered>
__global__ void __launch_bounds__(threadsOf<Shape, Real>,
                                  residentThreads<Form, Offered> / threadsOf<Shape, Real>)
    curvedKernel(const __grid_constant__ VortexStencil stencil,
                 const __grid_constant__ StageArgs args) {
  differentiateCurved<Shape, Real, Form>(
      stencil, args,
      [](auto lanes, const auto& block, int offset, std::uint32_t valid, auto gradientsOf) {
        writeQuantities<decltype(lanes)::value, Form, Offered>(block, offset, valid, [&](int c) {
          return gradientsOf(block.velocityComponents()[c]);
        });
      });
}

template <class Shape, class Real>
auto kernelFor(const VortexStencil& stencil, const StageArgs& args) {
  const int radius = stencil.rule.radius();
  const bool uniform = stencil.upright && !stencil.stretched;
  const bool byDefault = suffices<Defaults>(args);
  const auto general = vortexKernel<Shape, Real, GeneralWithMetric, Quantities>;
  if (args.positions.data != nullptr) {
    if constexpr (std::is_same_v<Shape, VolumeBlock>)
      if (radius == 1 && args.input.components == 3 && suffices<BothDefaults>(args))
        return curvedKernel<Shape, Real, CurvedForm<1, 3>, BothDefaults>;
    if constexpr (std::is_same_v<Shape, VolumeBlock> && std::is_same_v<Real, float>)
      if (radius == 1 && args.input.components == 3 && suffices<Lambda2>(args))
        return curvedKernel<Shape, Real, CurvedForm<1, 3>, Lambda2>;
    return curvedKernel<Shape, Real, CurvedForm<0>, Quantities>;
  }
  if (args.mapping.hasMetric()) {
    if constexpr (std::is_same_v<Real, float>)
      if (uniform && radius == 1 && byDefault)
        return vortexKernel<Shape, Real, Form<1, false, 0, true>, Defaults>;
    return general;
  }
  if constexpr (std::is_same_v<Shape, VolumeBlock>) {
    using Usual = Form<1, false, 3>;
    if constexpr (std::is_same_v<Real, float>)
      if (stencil.uprightLevels && radius == 1 && args.input.components == 3 &&
          suffices<BothDefaults>(args))
        return vortexKernel<Shape, Real, LevelsForm, BothDefaults>;
    if (args.input.components != 3 || !stencil.upright)
      return general;
    if (uniform && radius == 1 && byDefault)
      return vortexKernel<Shape, Real, Usual, Defaults>;
    if constexpr (std::is_same_v<Real, float>) {
      if (uniform && radius == 1 && suffices<Lambda2>(args))
        return vortexKernel<Shape, Real, Usual, Lambda2>;
      if (uniform && radius == 1 && suffices<SurfaceDefaults>(args))
        return vortexKernel<Shape, Real, Usual, SurfaceDefaults>;
      if (uniform && radius == 1 && suffices<WithoutRoots>(args))
        return vortexKernel<Shape, Real, Usual, WithoutRoots>;
      if (!uniform && radius == 1 && byDefault)
        return vortexKernel<Shape, Real, Form<1, true, 3>, Defaults>;
      if (uniform && byDefault)
        return std::array{vortexKernel<Shape, Real, Form<2, false, 3>, Defaults>,
                          vortexKernel<Shape, Real, Form<3, false, 3>, Defaults>,
                          vortexKernel<Shape, Real, Form<4, false, 3>, Defaults>}[radius - 2];
    }
  } else if constexpr (std::is_same_v<Real, float>) {
    if (uniform && radius == 1 && byDefault)
      return vortexKernel<Shape, Real, Form<1>, Defaults>;
  }
  return general;
}

} // namespace

void sweep(const DeviceContext& context, const VortexStencil& stencil, const StageArgs& args) {
  withTypes(args.planar, args.input.isDouble(), [&](auto shape, auto real) {
    using Shape = decltype(shape);
    using Real = decltype(real);
    const auto kernel = kernelFor<Shape, Real>(stencil, args);
    kernel<<<args.blocks, threadsOf<Shape, Real>, 0, context.stream()>>>(stencil, args);
  });
  checkLaunch();
}

} // namespace eddyline
