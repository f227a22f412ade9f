// What code needs to compile for both host and device.
#pragma once

#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define EDDYLINE_HD __host__ __device__ __forceinline__
/// Marks long, rarely used functions, whose code and registers would otherwise burden each caller.
#define EDDYLINE_HD_OUTLINE inline __host__ __device__ __noinline__
/// Goes between a lambda's captures and its parameters, so that it runs on either back end.
#define EDDYLINE_LAMBDA __host__ __device__
/// Goes before a template that the host may also call with code that only the host can run.
#define EDDYLINE_EITHER_SIDE _Pragma("nv_exec_check_disable")
#else
#define EDDYLINE_HD inline
#define EDDYLINE_HD_OUTLINE inline __attribute__((noinline))
#define EDDYLINE_LAMBDA
#define EDDYLINE_EITHER_SIDE
#endif

#if defined(__CUDA_ARCH__)
#define EDDYLINE_UNROLL _Pragma("unroll")
#define EDDYLINE_SIMD _Pragma("unroll")
#elif defined(__CUDACC__)
#define EDDYLINE_UNROLL
#define EDDYLINE_SIMD
#else
#define EDDYLINE_UNROLL _Pragma("GCC unroll 32")
/// Goes before a short loop that a CPU is to do in one vector.
#define EDDYLINE_SIMD _Pragma("omp simd")
#endif

namespace eddyline {

template <class T>
EDDYLINE_HD constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}

template <class T>
EDDYLINE_HD constexpr T larger(T a, T b) {
  return a < b ? b : a;
}

/// Division that rounds down, for a positive divisor.
template <class T>
EDDYLINE_HD constexpr T floorDiv(T value, T divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

/// The remainder of floorDiv(), in [0, divisor).
template <class T>
EDDYLINE_HD constexpr T floorMod(T value, T divisor) {
  return value - floorDiv(value, divisor) * divisor;
}

/// Division that rounds up, for values that are not negative.
template <class T>
EDDYLINE_HD constexpr T ceilDiv(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

template <class T>
EDDYLINE_HD constexpr T roundUp(T value, T multiple) {
  return ceilDiv(value, multiple) * multiple;
}

/// Binary search for the last of `count` items that has `isReached(item)`. Such items must come
/// before all others. If there is none, returns the first item.
EDDYLINE_EITHER_SIDE
template <class T, class Count, class F>
EDDYLINE_HD const T* lastReached(const T* items, Count count, F isReached) {
  for (; count > 1; count -= count / 2)
    if (isReached(items[count / 2]))
      items += count / 2;
  return items;
}

template <class To, class From>
EDDYLINE_HD To bitCast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

/// A hash function. Packed grids store its results, so it must never change.
EDDYLINE_HD std::uint64_t mixBits(std::uint64_t bits) {
  bits = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15ULL;
  bits = (bits ^ bits >> 29) * 0xd6e8feb86659fd93ULL;
  return bits ^ bits >> 32;
}

EDDYLINE_HD int countBits(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return __builtin_popcount(bits);
#endif
}

/// Position of the lowest set bit; `bits` is not 0.
EDDYLINE_HD int lowestBit(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __ffs(static_cast<int>(bits)) - 1;
#else
  return __builtin_ctz(bits);
#endif
}

} // namespace eddyline
