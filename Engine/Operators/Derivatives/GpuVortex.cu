#include "Operators/Derivatives/GpuQuantities.cuh"
#include "Operators/Derivatives/GpuSweep.cuh"

#include <array>

namespace eddyline {
namespace {

using namespace device;

/// Threads that each multiprocessor is to hold, which caps the registers of each.
constexpr int residentThreads(int radius) {
  return radius == anyRadius ? 512 : radius == 1 ? 1024 : 768;
}

/// Writes the wanted quantities of `N` samples, given `derivatives(c)` of velocity component c
/// along the grid's axes.
template <int N, int Radius, class Offered, class Shape, class Real, class F>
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
          block.isMissing(c) ? Vector<Real>{} : toWorld<Radius>(block, alongGrid[lane]);
  }

  Offered::forEach([&](auto quantity, int) {
    using Quantity = decltype(quantity);
    using Result = QuantityResult<Quantity, Real>;
    const FieldRef& out = block.args.outputs[Quantities::numberOf<Quantity>()];
    if (out.data == nullptr)
      return;
    typename Result::Type results[N];
#pragma unroll
    for (int lane = 0; lane < N; ++lane) {
      // Loaded anew for the few quantities that use it, not kept in registers for all.
      Vector<Real> u;
#pragma unroll
      for (int c = 0; c < 3; ++c)
        u[c] = block.isMissing(c) ? 0 : block.at(slot, block.velocityComponents()[c])[lane];
      results[lane] = Quantity::of(Flow<Real>{u, gradients[lane], block.lattice->normal});
    }
#pragma unroll
    for (int c = 0; c < Result::components; ++c)
      storeLanes<Shape, N>(out, slot, c, valid, block.args.fill,
                           [&](int lane) { return results[lane][c]; });
  });
}

template <class Shape, class Real, int Radius, class Offered>
__global__ void __launch_bounds__(threadsOf<Shape, Real>,
                                  residentThreads(Radius) / threadsOf<Shape, Real>)
    vortexKernel(const __grid_constant__ VortexStencil stencil,
                 const __grid_constant__ StageArgs args) {
  using Block = BlockDerivatives<Shape, Real>;
  differentiate<Shape, Real, Radius>(
      stencil, args,
      [](const Block& block, int offset, std::uint32_t valid) {
        writeQuantities<lanesOf<Real>, Radius, Offered>(block, offset, valid, [&](int c) {
          return central<Radius>(block, offset, block.velocityComponents()[c], 1);
        });
      },
      [](const Block& block, int offset, const StarValidity<Shape>& validity) {
        constexpr int reach = Radius == 1 ? 2 : 0;
        const Tensor<Real> alongGrid =
            block.template atEdge<reach>(validity, offset, block.velocityComponents(), 1);
        writeQuantities<1, Radius, Offered>(
            block, offset, 1, [&](int c) { return Values<Vector<Real>, 1>{{alongGrid[c]}}; });
      });
}

template <class Shape, class Real>
auto kernelFor(const VortexStencil& stencil, const StageArgs& args) {
  const int radius = stencil.rule.radius();
  if constexpr (std::is_same_v<Shape, VolumeBlock>) {
    const bool plain =
        stencil.plain && stencil.world == Index3{{0, 1, 2}} && args.input.components == 3;
    if (plain && radius == 1 && suffices<Defaults>(args))
      return vortexKernel<Shape, Real, 1, Defaults>;
    if constexpr (std::is_same_v<Real, float>) {
      if (plain && radius == 1 && suffices<Lambda2>(args))
        return vortexKernel<Shape, Real, 1, Lambda2>;
      if (plain && radius == 1 && suffices<SurfaceDefaults>(args))
        return vortexKernel<Shape, Real, 1, SurfaceDefaults>;
      if (plain && suffices<Defaults>(args))
        return std::array{vortexKernel<Shape, Real, 2, Defaults>,
                          vortexKernel<Shape, Real, 3, Defaults>,
                          vortexKernel<Shape, Real, 4, Defaults>}[radius - 2];
    }
  }
  return vortexKernel<Shape, Real, anyRadius, Quantities>;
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
