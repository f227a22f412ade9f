#pragma once

#include "Index/Portable.h"

namespace eddyline {

/// The threads that work on one item together: a warp on the GPU, and one thread on the CPU.
struct Team {
#ifdef __CUDA_ARCH__
  __device__ __forceinline__ static int lane() {
    return static_cast<int>(threadIdx.x & 31);
  }
#endif

  /// Deals out `visit(first, lane)` for each item `first + lane` below `Count`. `first` is a
  /// multiple of 32, and on the GPU a constant, so that what depends on it alone costs nothing.
  template <int Count, class F>
  EDDYLINE_HD static void forEach(F visit) {
#ifdef __CUDA_ARCH__
#pragma unroll 32
    for (int first = 0; first < Count; first += 32)
      if (first + 32 <= Count || first + lane() < Count)
        visit(first, lane());
#else
    for (int item = 0; item < Count; ++item)
      visit(item & -32, item & 31);
#endif
  }

  /// Deals out `visit(item)` for each item below `count`, without forcing the loop to unroll.
  template <class F>
  EDDYLINE_HD static void forEachInTurn(int count, F visit) {
#ifdef __CUDA_ARCH__
    for (int item = lane(); item < count; item += 32)
#else
    for (int item = 0; item < count; ++item)
#endif
      visit(item);
  }

  /// Waits for the team's other threads, and makes their writes visible.
  EDDYLINE_HD static void wait() {
#ifdef __CUDA_ARCH__
    __syncwarp();
#endif
  }
};

} // namespace eddyline
