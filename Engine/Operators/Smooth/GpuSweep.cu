#include "Grid/DeviceContext.cuh"
#include "Operators/Smooth/Window.h"

namespace eddyline {
namespace {

constexpr int threads = 128;

/// A thread for each line of each block.
template <class Line>
__global__ void __launch_bounds__(threads) lineKernel(const __grid_constant__ LineStencil stencil,
                                                      const __grid_constant__ StageArgs args) {
  const int number = blockIdx.x * (threads / Line::lines) + threadIdx.x / Line::lines;
  if (const int block = args.firstBlock + number; number < args.blocks)
    Line::at(stencil, args, block, threadIdx.x % Line::lines).run([&](int away) {
      return args.topology.moved(block, Index3::along(Line::axis, away));
    });
}

/// A thread block for each block, whose tile is in shared memory.
template <class Shape, class Real>
__global__ void __launch_bounds__(threads)
    windowKernel(const __grid_constant__ WindowStencil stencil,
                 const __grid_constant__ StageArgs args) {
  extern __shared__ double memory[];
  __shared__ int near[fullNeighbours<3>];
  const int block = args.firstBlock + blockIdx.x;
  if (threadIdx.x < fullNeighbours<3>) {
    const Index3 way = fullNeighbourWay<3>(threadIdx.x);
    near[threadIdx.x] =
        way[2] == 0 || activeAxes<Shape> == 3 ? args.topology.moved(block, way) : noBlock;
  }
  const WindowTile<Shape, Real> tile{reinterpret_cast<Real*>(memory), stencil.radius};
  for (int c = 0; c < args.input.components; ++c) {
    __syncthreads();
    for (int row = threadIdx.x; row < tile.rows(); row += threads)
      tile.loadRow(args, near, c, row, stencil.median);
    __syncthreads();
#pragma unroll 1
    for (int offset = threadIdx.x; offset < Shape::size; offset += threads)
      writeSmoothed<Shape>(
          args, {block, offset}, c,
          !stencil.median ? tile.template correlate<1>(offset, args.table<Real>(stencil.weights))[0]
          : tile.isSmall() ? tile.smallMedian(tile.cornerOf(offset))
                           : tile.median(offset));
  }
}

} // namespace

void sweep(const DeviceContext& context, const LineStencil& stencil, const StageArgs& args) {
  withLine(stencil, args, [&](auto* type) {
    using Line = std::remove_pointer_t<decltype(type)>;
    lineKernel<Line><<<ceilDiv(args.blocks, threads / Line::lines), threads, 0, context.stream()>>>(
        stencil, args);
  });
  checkLaunch();
}

void sweep(const DeviceContext& context, const WindowStencil& stencil, const StageArgs& args) {
  withTypes(args.planar, args.input.isDouble(), [&](auto shape, auto real) {
    using Shape = decltype(shape);
    using Real = decltype(real);
    const std::size_t bytes =
        WindowTile<Shape, Real>{nullptr, stencil.radius}.count() * sizeof(Real);
    windowKernel<Shape, Real><<<args.blocks, threads, bytes, context.stream()>>>(stencil, args);
  });
  checkLaunch();
}

} // namespace eddyline
