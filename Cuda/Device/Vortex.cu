#include "Device/DeviceContext.cuh"
#include "Device/Differentiate.cuh"
#include "Device/Kernels.h"
#include "Stencils/Quantities.h"

#ifndef RESIDENT
#define RESIDENT 1024
#endif

namespace eddyline::device {
namespace {

/// Threads that each multiprocessor is to hold, which caps the registers of each.
constexpr int residentThreads = RESIDENT;

/// The velocity gradients of a block meet in shared memory. That frees the registers for loads, and
/// lets interior and edge samples share one copy of the code for the quantities.
///
/// `Plain` is the common case, three components on uniform lattices, with the same arithmetic.
template <class Shape, class Real, int MaxRadius, bool Plain>
__global__ void __launch_bounds__(threadsOf<Shape, Real>,
                                  (Plain ? residentThreads : 512) / threadsOf<Shape, Real>)
    vortexKernel(const __grid_constant__ VortexStencil stencil,
                 const __grid_constant__ StageArgs args) {
  constexpr int lanes = lanesOf<Real>;
  __shared__ alignas(16) Real gradients[3][3][Shape::size];
  __shared__ std::uint32_t validWords[Shape::maskWords];
  const BlockDerivatives<Shape, Real> block(args, stencil, args.firstBlock + blockIdx.x);
  const Slot slot{block.star.centre, static_cast<int>(threadIdx.x) * lanes};
  const Values<int, 3> components = Plain ? Values<int, 3>{{0, 1, 2}} : block.velocityComponents();
  const auto isMissing = [&](int c) { return !Plain && block.isMissing(c); };

  Lanes<Real, lanes> centres[3];
#pragma unroll
  for (int c = 0; c < 3; ++c)
    centres[c] = loadLanes<lanes>(block.at(slot, 0) + components[c] * Shape::size);
  if (threadIdx.x < Shape::maskWords)
    validWords[threadIdx.x] = block.valid().of(slot.block)[threadIdx.x];
  const std::uint32_t edges = findEdges<MaxRadius>(block);
  const Tensor<Real> toWorld = loadTensor(block.metric->toWorld);
#pragma unroll
  for (int c = 0; c < 3; ++c) {
    const auto sums = central<MaxRadius, Plain>(block, slot.offset, components[c], 1, centres[c]);
#pragma unroll
    for (int d = 0; d < 3; ++d) {
      Lanes<Real, lanes> row;
#pragma unroll
      for (int lane = 0; lane < lanes; ++lane)
        row[lane] = isMissing(c) ? 0 : dot(toWorld[d], sums[lane]);
      reinterpret_cast<Lanes<Real, lanes>&>(gradients[c][d][slot.offset]) = row;
    }
  }

  const bool anyEdge = forEachEdge<Shape>(edges, [&](int offset) {
    const Tensor<Real> alongGrid = block.template atEdge<Plain>(offset, components, 1);
#pragma unroll
    for (int i = 0; i < 9; ++i)
      gradients[i / 3][i % 3][offset] =
          isMissing(i / 3) ? 0 : dot(toWorld[i % 3], alongGrid[i / 3]);
  });
  if (anyEdge)
    __syncthreads();

  Quantities::forEach([&](auto quantity, int number) {
    using Result = QuantityResult<decltype(quantity), Real>;
    if (args.outputs[number].data == nullptr)
      return;
    args.outputs[number].write<Shape, typename Result::Value>(slot.block, 0, [&](auto* out) {
      using T = std::remove_pointer_t<decltype(out)>;
      const auto fill = static_cast<typename Result::Value>(args.fill);
#pragma unroll 1
      for (unsigned offset = threadIdx.x; offset < Shape::size; offset += threadsOf<Shape, Real>) {
        Flow<Real> flow{{}, {}, block.metric->normal};
#pragma unroll
        for (int i = 0; i < 9; ++i) {
          flow.u[i / 3] =
              isMissing(i / 3) ? 0 : block.at({slot.block, 0}, components[i / 3])[offset];
          flow.j[i / 3][i % 3] = gradients[i / 3][i % 3][offset];
        }
        const typename Result::Type result = decltype(quantity)::of(flow);
        const bool valid = (validWords[offset / 32] >> threadIdx.x % 32 & 1) != 0;
#pragma unroll
        for (int c = 0; c < Result::components; ++c)
          __stcs(out + c * Shape::size + offset, static_cast<T>(valid ? result[c] : fill));
      }
    });
  });
}

} // namespace

void run(const VortexStencil& stencil, const StageArgs& args, cudaStream_t stream) {
  withTypes(args.planar, args.input.isDouble, [&](auto shape, auto real) {
    using Shape = decltype(shape);
    using Real = decltype(real);
    constexpr int widest = DerivativeRule::maxRadius;
    auto kernel = vortexKernel<Shape, Real, widest, false>;
    if constexpr (std::is_same_v<Shape, VolumeBlock>)
      if (stencil.uniform && args.input.components == 3)
        kernel = stencil.rule.radius() == 1 ? vortexKernel<Shape, Real, 1, true>
                                            : vortexKernel<Shape, Real, widest, true>;
    kernel<<<args.blocks, threadsOf<Shape, Real>, 0, stream>>>(stencil, args);
  });
  checkLaunch();
}

} // namespace eddyline::device
