// Stores blocks as tuples. Threads follow the destination, not the blocks, so that each warp writes
// whole aligned lines: over the bus, anything else runs at half the speed.
#include "Gpu/Kernels.h"
#include "Grid/DeviceContext.cuh"

namespace eddyline::device {
namespace {

constexpr int threads = 512;
/// Enough thread blocks to fill the bus. More would crowd out the upload's requests on that bus.
constexpr int threadBlocksOverBus = 16;

/// `Components` is the field's number of components, or 0 if that is known only at run time.
template <class Shape, class Word, int Components>
__device__ __forceinline__ void storePlane(const StoreTask& task, int z, unsigned thread,
                                           unsigned team) {
  constexpr unsigned width = Shape::edge(0);
  const unsigned components = Components > 0 ? Components : task.field.components;
  const Index3 corner{{task.box.lo[0], task.box.lo[1], z}};
  const unsigned columns = task.box.size(0);
  const unsigned rows = task.box.size(1);
  const unsigned skipped = corner[0] & (width - 1);
  const Word* const from =
      task.field.plane<Shape, Word>(task.firstBlock, 0) + Shape::offsetOf(corner) - skipped;
  Word* const to = reinterpret_cast<Word*>(task.address(corner));

  // A line is a row, or all rows if they follow each other in the destination.
  const std::int64_t pitch = task.index.stride[1] * components;
  const bool joined = task.index.stride[1] == columns;
  const unsigned lineWords = (joined ? rows : 1) * columns * components;
  const unsigned paddedWords = roundUp(lineWords + 31, 32U);
  const unsigned total = (joined ? 1 : rows) * paddedWords;
#pragma unroll 4
  for (unsigned i = thread; i < total; i += team) {
    const unsigned line = joined ? 0 : i / paddedWords;
    Word* const start = to + line * pitch;
    const unsigned misalignment = reinterpret_cast<std::uintptr_t>(start) / sizeof(Word) % 32;
    const unsigned word = i - line * paddedWords - misalignment;
    if (word >= lineWords)
      continue;
    const unsigned tuple = word / components;
    const unsigned row = joined ? tuple / columns : 0;
    const unsigned x = tuple - row * columns + skipped;
    start[word] = __ldg(from + (x / width * components + word % components) * Shape::size +
                        (line + row) * width + x % width);
  }
}

/// Teams of threads take the planes of all tasks in turn.
template <class Shape>
__global__ void __launch_bounds__(threads)
    storeKernel(const StoreTask* tasks, int count, unsigned team) {
  const unsigned thread = blockIdx.x * threads + threadIdx.x;
  for (unsigned plane = thread / team; plane < count * Shape::edge(2);
       plane += gridDim.x * threads / team) {
    const StoreTask task = tasks[plane / Shape::edge(2)];
    const int z = task.box.lo[2] + plane % Shape::edge(2);
    const auto storeAs = [&](auto word) {
      using Word = decltype(word);
      if (task.field.components == 1)
        storePlane<Shape, Word, 1>(task, z, thread % team, team);
      else if (task.field.components == 3)
        storePlane<Shape, Word, 3>(task, z, thread % team, team);
      else
        storePlane<Shape, Word, 0>(task, z, thread % team, team);
    };
    if (z < task.box.hi[2])
      task.withWord(storeAs);
  }
}

} // namespace

void store(const StoreTask* tasks, int count, bool planar, bool overBus, cudaStream_t stream) {
  if (count == 0)
    return;
  const int planes = count * (planar ? PlaneBlock::edge(2) : VolumeBlock::edge(2));
  const int threadBlocks = overBus ? threadBlocksOverBus : planes;
  // Where there are many planes they are small, and a warp or two are enough for each.
  unsigned team = threads;
  while (team > 32 && planes >= 8 * threadBlocks * static_cast<int>(threads / team))
    team /= 2;
  const auto kernel = planar ? storeKernel<PlaneBlock> : storeKernel<VolumeBlock>;
  kernel<<<threadBlocks, threads, 0, stream>>>(tasks, count, team);
  checkLaunch();
}

} // namespace eddyline::device
