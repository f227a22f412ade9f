// Loads segments into blocks and their masks. A thread has a column of samples along the block's
// last axis, which it loads at once if it can, and else sample by sample.
#include "Gpu/Kernels.h"
#include "Gpu/LoadColumn.cuh"
#include "Grid/DeviceContext.cuh"

namespace eddyline::device {
namespace {

constexpr int threads = 256;

template <class Shape, class Real, bool IsListed>
__global__ void __launch_bounds__(threads, 4)
    loadKernel(const __grid_constant__ LoadTarget target, const __grid_constant__ LoadBatch batch,
               LoadCounts* counts) {
  constexpr int columns = columnsOf<Shape>;
  const int number = blockIdx.x * (threads / columns) + threadIdx.x / columns;
  if (number >= batch.blocks)
    return;
  const Slot first{batch.firstBlock + number, static_cast<int>(threadIdx.x % columns)};
  const Index3 key = target.topology.keys[first.block];
  const Sources sources(batch, number);
  const std::uint32_t meeting = sources.meeting(Shape::extentOf(key));
  int states[columnLength];
  bool isLoaded = false;
  if constexpr (IsListed)
    isLoaded = loadListedColumn<Shape, Real>(target, batch, meeting, first, key, states);
  else if (countBits(meeting) == 1 && sources[lowestBit(meeting)].listing == nullptr)
    isLoaded =
        loadColumn<Shape, Real>(target, batch, sources[lowestBit(meeting)], first, key, states);
  if (!isLoaded) {
#pragma unroll
    for (int k = 0; k < columnLength; ++k)
      states[k] =
          loadSample<Shape, Real>(target, batch, {first.block, first.offset + k * columns}, counts);
  }

  // Lane k gathers the warp's words for the samples k along its columns.
  const int lane = threadIdx.x % 32, counted = target.ownKeys.contains(key) ? countedState : 0;
  std::uint32_t valid = 0, sound = 0, owned = 0, gaps = 0, hiddenCells = 0;
#pragma unroll
  for (int k = 0; k < columnLength; ++k) {
    const auto gather = [&](std::uint32_t& word, bool bit) {
      const std::uint32_t bits = __ballot_sync(~0U, bit);
      word = lane == k ? bits : word;
    };
    gather(valid, (states[k] & invalidState) == 0);
    gather(sound, (states[k] & (invalidState | (borrowedState & ~duplicateState))) == 0);
    gather(owned, (states[k] & counted) != 0);
    gather(gaps, (states[k] & (invalidState | wallState)) == invalidState);
    gather(hiddenCells, (states[k] & hiddenCellState) != 0);
  }
  if (const Slot slot{first.block, first.offset + lane * columns}; lane < columnLength) {
    *MaskView<Shape>{target.valid}.word(slot) = valid;
    *MaskView<Shape>{target.sound}.word(slot) = sound;
    *MaskView<Shape>{target.owned}.word(slot) = owned;
    *MaskView<Shape>{target.gaps}.word(slot) = gaps;
    *MaskView<Shape>{target.hiddenCells}.word(slot) = hiddenCells;
  }
  int sum = countBits(valid & owned);
  for (int away = columnLength / 2; away > 0; away /= 2)
    sum += __shfl_xor_sync(~0U, sum, away);
  if (lane == 0)
    atomicAdd(&counts->validSamples, static_cast<unsigned long long>(sum));
}

/// A warp has the words of a column of rows. Of those there are `columns` along axis 1.
__global__ void __launch_bounds__(threads)
    maskKernel(const Segment* segment, const __grid_constant__ DenseArgs args, unsigned columns) {
  const int lane = threadIdx.x % 32;
  const unsigned warp = blockIdx.x * (threads / 32) + threadIdx.x / 32;
  const unsigned across = ceilDiv(args.size[0], 32), column = warp / across;
  const Index3 at{{static_cast<int>(warp % across * 32 + lane),
                   static_cast<int>(column % columns * columnLength),
                   static_cast<int>(column / columns)}};
  if (at[2] >= args.size[2])
    return;
  int states[columnLength];
#pragma unroll
  for (int k = 0; k < columnLength; ++k)
    states[k] = at[0] < args.size[0] && at[1] + k < args.size[1] ? 0 : absentState;
  markColumn<VolumeBlock>(*segment, at, 1, 1, states);
  std::uint32_t mine = 0;
#pragma unroll
  for (int k = 0; k < columnLength; ++k) {
    const std::uint32_t bits = __ballot_sync(~0U, (states[k] & invalidState) != 0);
    mine = lane == k ? bits : mine;
  }
  if (lane < columnLength && at[1] + lane < args.size[1])
    args.invalid[args.wordOf(at) + lane] = mine;
}

} // namespace

void checkKernelImage() {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, loadKernel<VolumeBlock, float, false>),
        "looking for code that this GPU can run");
}

void load(const LoadTarget& target, const LoadBatch& batch, LoadCounts* counts,
          cudaStream_t stream) {
  withTypes(target.planar, target.field.isDouble(), [&](auto shape, auto real) {
    using Shape = decltype(shape);
    using Real = decltype(real);
    const auto kernel =
        batch.isListed ? loadKernel<Shape, Real, true> : loadKernel<Shape, Real, false>;
    kernel<<<ceilDiv(batch.blocks, threads / columnsOf<Shape>), threads, 0, stream>>>(target, batch,
                                                                                      counts);
  });
  checkLaunch();
}

void maskDense(const Segment* segment, const DenseArgs& args, cudaStream_t stream) {
  const int columns = ceilDiv(args.size[1], columnLength);
  const std::int64_t warps = args.words() / args.size[1] * columns;
  maskKernel<<<ceilDiv<std::int64_t>(warps, threads / 32), threads, 0, stream>>>(segment, args,
                                                                                 columns);
  checkLaunch();
}

} // namespace eddyline::device
