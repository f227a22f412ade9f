// Finds the ranges of results while their blocks are still in the cache.
#include "Gpu/Kernels.h"
#include "Grid/DeviceContext.cuh"

namespace eddyline::device {
namespace {

constexpr int warps = 8;

/// Collective in a warp. Widens `shared` by `value(block, offset)` of the task's samples. Each warp
/// has its share of a block's offsets, and the thread blocks along y take the blocks in turn.
template <class Shape, class Real, class F>
__device__ __forceinline__ void widen(const StoreTask& task, Extremes& shared, F value) {
  constexpr int each = Shape::size / warps;
  const Extent3 keys = task.box.coarsen(Shape::edges());
  ExtremesOf<Real> found;
  for (int offset = threadIdx.y * each + threadIdx.x; offset < (threadIdx.y + 1) * each;
       offset += 32) {
#pragma unroll 4
    for (int block = blockIdx.y; block < keys.size(0); block += gridDim.y) {
      const Real there = value(task.firstBlock + block, offset);
      found.add(task.box.contains(Shape::sampleAt(keys.lo + Index3::along(0, block), offset))
                    ? there
                    : NAN);
    }
  }
  for (int away = 16; away > 0; away /= 2)
    found.add({__shfl_xor_sync(~0U, found.low, away), __shfl_xor_sync(~0U, found.high, away),
               __shfl_xor_sync(~0U, found.finiteLow, away),
               __shfl_xor_sync(~0U, found.finiteHigh, away)});
  if (threadIdx.x == 0)
    found.addTo(shared);
}

template <class Shape>
__global__ void __launch_bounds__(32 * warps)
    extremesKernel(const StoreTask* tasks, Extremes* all) {
  const StoreTask task = tasks[blockIdx.x];
  const FieldRef& field = task.field;
  const auto addAs = [&](auto zero) {
    using T = decltype(zero);
    using Real = std::conditional_t<std::is_same_v<T, float>, float, double>;
    for (int c = 0; c < field.components; ++c)
      widen<Shape, Real>(task, all[task.extremes + c], [&](int block, int offset) {
        return field.plane<Shape, T>(block, c)[offset];
      });
    if (field.components > 1)
      widen<Shape, double>(task, all[task.extremes + field.components], [&](int block, int offset) {
        double sum = 0;
        for (int c = 0; c < field.components; ++c) {
          const double value = field.plane<Shape, T>(block, c)[offset];
          sum += value * value;
        }
        return sum;
      });
  };
  // Results are real numbers, labels or marks.
  field.type == ScalarType::float32 ? addAs(float{})
  : field.isDouble()                ? addAs(double{})
  : field.type == ScalarType::int32 ? addAs(std::int32_t{})
                                    : addAs(std::uint8_t{});
}

} // namespace

void addExtremes(const StoreTask* tasks, int count, bool planar, Extremes* extremes,
                 cudaStream_t stream) {
  if (count == 0)
    return;
  const auto kernel = planar ? extremesKernel<PlaneBlock> : extremesKernel<VolumeBlock>;
  kernel<<<dim3(count, std::clamp(256 / count, 1, 8)), dim3(32, warps), 0, stream>>>(tasks,
                                                                                     extremes);
  checkLaunch();
}

} // namespace eddyline::device
