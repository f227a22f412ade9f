// A thread works on the 16 bytes of a row that one instruction loads: four floats or two doubles.
#pragma once

#include "Plan/StageArgs.h"
#include "Platform/Real.h"

namespace eddyline::device {

template <class Real>
inline constexpr int lanesOf = 16 / sizeof(Real);

template <class Shape, class Real>
inline constexpr int threadsOf = Shape::size / lanesOf<Real>;

template <class T, int N>
struct alignas(N * sizeof(T) < 16 ? N * sizeof(T) : 16) Lanes : Values<T, N> {};

template <int N, class T>
__device__ __forceinline__ Lanes<T, N> loadLanes(const T* from) {
  return *reinterpret_cast<const Lanes<T, N>*>(from);
}

/// Writes `value(lane)`, or the fill value where `valid` lacks the lane's bit.
template <class Shape, int N, class F>
__device__ __forceinline__ void storeLanes(const FieldRef& out, Slot slot, int component,
                                           std::uint32_t valid, double fill, F value) {
  out.write<Shape, decltype(value(0))>(slot.block, component, [&](auto* plane) {
    using T = std::remove_pointer_t<decltype(plane)>;
    Lanes<T, N> lanes;
#pragma unroll
    for (int lane = 0; lane < N; ++lane)
      lanes[lane] = (valid >> lane & 1) != 0 ? static_cast<T>(value(lane)) : static_cast<T>(fill);
    if constexpr (sizeof lanes == 16) // Marked as streaming, to leave the cache to the input.
      __stcs(reinterpret_cast<uint4*>(plane + slot.offset), bitCast<uint4>(lanes));
    else
      *reinterpret_cast<Lanes<T, N>*>(plane + slot.offset) = lanes;
  });
}

} // namespace eddyline::device
