#include "Grid/DeviceContext.cuh"
#include "Operators/Smooth/Ranks.h"

#include <cub/block/block_radix_sort.cuh>

namespace eddyline {
namespace {

constexpr int threads = 128;

/// Runs a LineStencil, with a thread for each line of each block.
template <class Line>
__global__ void __launch_bounds__(threads) lineKernel(const __grid_constant__ LineStencil stencil,
                                                      const __grid_constant__ StageArgs args) {
  const int number = blockIdx.x * (threads / Line::lines) + threadIdx.x / Line::lines;
  if (const int block = args.firstBlock + number; number < args.blocks)
    Line::at(stencil, args, block, threadIdx.x % Line::lines).run([&](int away) {
      return args.topology.moved(block, Index3::along(Line::axis, away));
    });
}

/// The values that each thread sorts: enough for radius 2 in a volume, and any radius on a plane.
template <class Shape>
constexpr int ranksEach = activeAxes<Shape> == 3 ? 14 : 6;

/// All threads call this to rank the tile's values. Returns whether the whole tile is valid.
template <class Shape, class Real>
__device__ bool rankValues(RankedTile<Shape, Real>& ranked) {
  constexpr int each = ranksEach<Shape>;
  using Sort = cub::BlockRadixSort<Real, threads, each, int, 5>;
  __shared__ typename Sort::TempStorage scratch;
  Real values[each];
  int layers[each];
  bool allValid = true;
#pragma unroll
  for (int i = 0; i < each; ++i) {
    const int place = i * threads + threadIdx.x, row = place / ranked.size[0];
    layers[i] =
        ranked.layersOf({{place % ranked.size[0], row % ranked.size[1], row / ranked.size[1]}});
    const bool inside = place < ranked.tile.count();
    const bool valid = inside && isFinite(ranked.tile.values[place]);
    values[i] = valid ? ranked.tile.values[place] : +ranked.tile.infinity;
    allValid = allValid && valid == inside;
  }
  for (int i = threadIdx.x; i < ranked.layers * ranked.words; i += threads)
    ranked.sets[i] = 0;
  Sort(scratch).Sort(values, layers);
  __syncthreads();
#pragma unroll
  for (int i = 0; i < each; ++i)
    if (const int rank = threadIdx.x * each + i; isFinite(values[i])) {
      ranked.tile.values[rank] = values[i];
      ranked.add(rank, layers[i],
                 [](std::uint32_t& word, std::uint32_t bit) { atomicOr(&word, bit); });
    }
  __syncthreads();
  for (int i = threadIdx.x; i < ranked.slabs * ranked.words; i += threads)
    ranked.joinLayers(i / ranked.words, i % ranked.words);
  return __syncthreads_and(allValid) != 0;
}

/// Runs a WindowStencil, a thread block to a block. Shared memory has the tile, and any rank sets.
template <class Shape, class Real, bool Ranks>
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
    if constexpr (Ranks) {
      RankedTile<Shape, Real> ranked{tile, tile.values,
                                     reinterpret_cast<std::uint32_t*>(tile.values + tile.count())};
      const bool allValid = rankValues(ranked);
      for (int offset = threadIdx.x; offset < Shape::size; offset += threads)
        writeSmoothed<Shape>(args, {block, offset}, c, ranked.median(offset, allValid));
    } else {
#pragma unroll 1
      for (int offset = threadIdx.x; offset < Shape::size; offset += threads)
        writeSmoothed<Shape>(args, {block, offset}, c,
                             !stencil.median ? tile.template correlate<1>(
                                                   offset, args.table<Real>(stencil.weights))[0]
                             : tile.isSmall() ? tile.smallMedian(tile.cornerOf(offset))
                                              : tile.median(offset));
    }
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
    const WindowTile<Shape, Real> tile{nullptr, stencil.radius};
    const RankedTile<Shape, Real> ranked{tile};
    const bool ranks =
        stencil.median && !tile.isSmall() && tile.count() <= threads * ranksEach<Shape>;
    const std::size_t bytes = tile.count() * sizeof(Real) +
                              (ranks ? 4 * (ranked.layers + ranked.slabs) * ranked.words : 0);
    const auto kernel = ranks ? windowKernel<Shape, Real, true> : windowKernel<Shape, Real, false>;
    kernel<<<args.blocks, threads, bytes, context.stream()>>>(stencil, args);
  });
  checkLaunch();
}

} // namespace eddyline
