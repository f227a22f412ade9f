// Does the edge samples of a walk again, by the whole DerivativeRule. It finds them from the bits
// of the invalid samples, and deals them out one to a thread. GpuDense.cuh says what a Body is.
#pragma once

#include "Gpu/DenseWalk.cuh"
#include "Operators/Derivatives/Degenerate.h"

namespace eddyline::device {

/// Which samples of the box are valid, once a walk has set the bits.
struct DenseValidity {
  const DenseArgs& args;
  bool areAllValid = args.counts->invalid == 0;

  /// The bits of the word from `first` on, which may lie beyond the box.
  __device__ __forceinline__ std::uint32_t word(Index3 first) const {
    first = {{first[0], args.wrapped(1, first[1]), args.wrapped(2, first[2])}};
    if (!Extent3::ofSize(args.size).contains(first))
      return 0;
    return ~0U >> larger(first[0] + 32 - args.size[0], 0) &
           (areAllValid ? ~0U : ~__ldg(args.invalid + args.wordOf(first)));
  }

  /// The edge samples of a word. Beside a periodic face of axis 0, it may name interior ones too.
  __device__ __forceinline__ std::uint32_t edgesOf(Index3 first, int radius) const {
    if (areAllValid && Extent3::ofSize(args.size)
                           .grow(-Index3{{32, radius, args.planar ? 0 : radius}})
                           .contains(Extent3{first, first + Index3{{32, 1, 1}}}))
      return 0;
    const std::uint32_t own = word(first);
    const std::uint64_t withLower = std::uint64_t{own} << 32 | word(first - Index3::along(0, 32));
    const std::uint64_t withUpper = std::uint64_t{word(first + Index3::along(0, 32))} << 32 | own;
    std::uint32_t interior = own;
    for (int distance = 1; distance <= radius; ++distance) {
      if (!areAllValid || args.period[0] == 0)
        interior &= withLower >> (32 - distance) & withUpper >> distance;
#pragma unroll
      for (int axis = 1; axis < 3; ++axis)
        if (axis == 1 || !args.planar)
          interior &= word(first - Index3::along(axis, distance)) &
                      word(first + Index3::along(axis, distance));
    }
    return own & ~interior;
  }

  /// Counts the consecutive valid samples from `at` along an axis, one `way`, up to `reach`.
  __device__ __forceinline__ int span(Index3 at, int axis, int way, int reach) const {
    const int inBox = args.period[axis] > 0
                          ? reach
                          : smaller(way < 0 ? at[axis] : args.size[axis] - 1 - at[axis], reach);
    if (areAllValid)
      return inBox;
    const int own = args.wordOf(at), apart = args.wordOf(Index3::along(axis, axis == 0 ? 32 : 1));
    std::uint32_t stops = 1U << inBox; // No load waits for another.
    for (int k = 0; k < reach; ++k) {
      const int moved = k < inBox ? args.distanceTo(axis, at[axis], way * (k + 1)) : 0;
      const int x = (at[0] & 31) + (axis == 0 ? moved : 0);
      const int word = own + (axis == 0 ? x >> 5 : moved) * apart;
      stops |= (__ldg(args.invalid + word) >> (x & 31) & 1) << k;
    }
    return lowestBit(stops);
  }
};

/// One valid sample, as a Body takes its samples. A `Reach` above 0 unrolls the loops, and promises
/// that no window has more neighbours than that.
template <class RealType, int Components, int Fields, int Reach>
class EdgeSample {
public:
  using Real = RealType;
  static constexpr int rows = 1, count = Fields * Components;
  static constexpr bool isPlain = false;

  bool isInterior = true;
  bool isThin = false; ///< Whether the sample lacks a derivative that the stencil wants.

  __device__ __forceinline__ EdgeSample(const DerivativeStencil& stencil, const ThinStencil& thin,
                                        const DenseValidity& validity, Index3 at)
      : args_(validity.args), stencil_(stencil), thin_(thin), at_(at), own_(valuesAt(0, 0)) {
    ThinRow lacking{};
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      if (axis == 2 && args_.planar)
        continue;
      const int reach = Reach > 0 ? Reach : stencil.rule.reach(thin.degree);
      spans_[axis] = {validity.span(at, axis, -1, reach), validity.span(at, axis, 1, reach)};
      const int both = spans_[axis].below + spans_[axis].above;
      isInterior &= smaller(spans_[axis].below, spans_[axis].above) >= stencil.rule.radius();
      lacking.along[axis] = args_.size[axis] > 1 && both < 1 ? 1 : 0;
      isThin |= lacking.along[axis] != 0 || (args_.size[axis] > thin.degree && both < thin.degree);
    }
    if (isThin)
      unknown_ = stencil.upright ? lacking : lacking.inWorld(args_.lattice);
  }

  __device__ __forceinline__ Index3 at(int) const {
    return at_;
  }
  __device__ __forceinline__ const Values<Real, count>& values(int) const {
    return own_;
  }
  __device__ static constexpr bool isWanted(int) {
    return true;
  }
  __device__ __forceinline__ bool lacksSlope(int worldAxis) const {
    return unknown_.along[worldAxis] != 0;
  }

  __device__ __forceinline__ Values<Vector<Real>, count> slopes(int, int degree) const {
    Values<Vector<Real>, count> sums{};
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      const DerivativeRule rule{Reach > 0 ? 2 : stencil_.rule.order, stencil_.rule.edgeOrder};
      const Window window = rule.window(spans_[axis], degree);
      const int neighbours = window.below + window.above;
      for (int i = 0; i < (Reach > 0 ? degree + 1 : neighbours); ++i) {
        const int distance = i < neighbours ? i - window.below + (i >= window.below ? 1 : 0) : 0;
        const Values<Real, count> there = valuesAt(axis, distance);
        const Real factor = weight(axis, window, distance, degree);
#pragma unroll
        for (int c = 0; c < count; ++c)
          sums[c][axis] =
              i < neighbours ? fma(factor, there[c] - own_[c], sums[c][axis]) : sums[c][axis];
      }
    }
    return sums;
  }

  __device__ __forceinline__ Real read(int, const FieldRef& field, int c) const {
    return static_cast<Real*>(field.data)[args_.tupleOf(at_) * field.components + c];
  }
  __device__ __forceinline__ void write(int, const FieldRef& field, int c, Real value) const {
    static_cast<Real*>(field.data)[args_.tupleOf(at_) * field.components + c] = value;
  }

  /// A component that needs a derivative which the sample lacks gets the fill value.
  template <class T, int Most>
  __device__ __forceinline__ void write(int, int output, const Values<T, Most>& tuple,
                                        int used = Most) const {
    T* const out = static_cast<T*>(args_.outputs[output].data) + args_.tupleOf(at_) * used;
#pragma unroll
    for (int c = 0; c < Most; ++c)
      if (c < used)
        out[c] = thin_.lost(output, c, unknown_, isThin) != 0 ? args_.fillIn<T>() : tuple[c];
  }

private:
  __device__ __forceinline__ Values<Real, count> valuesAt(int axis, int distance) const {
    const int moved = distance != 0 ? args_.distanceTo(axis, at_[axis], distance) : 0;
    Values<Real, count> values;
#pragma unroll
    for (int c = 0; c < count; ++c) {
      const DenseField& field = c < Components ? args_.input : args_.positions;
      const Real* const own =
          static_cast<const Real*>(field.data[c % Components]) + field.offsetOf(at_);
      values[c] = __ldg(own + std::int64_t{moved} * field.stride[axis]);
    }
    return values;
  }

  __device__ __forceinline__ Real weight(int axis, Window window, int distance, int degree) const {
    if (stencil_.stretched && distance != 0)
      return static_cast<Real>(
          lagrangeWeight(args_.mapping.coordinates + args_.lattice.table[axis] + at_[axis], window,
                         distance, degree));
    return __ldg(args_.table<WindowWeights<Real>>(stencil_.windows)
                     ->of[degree - 1][window.below][window.above] +
                 window.below + distance);
  }

  const DenseArgs& args_;
  const DerivativeStencil& stencil_;
  const ThinStencil& thin_;
  Index3 at_;
  Values<Real, count> own_;
  Window spans_[3] = {};
  ThinRow unknown_{};
};

/// The place of set bit number `n`, counted from 0 and from the lowest.
__device__ __forceinline__ int nthBit(std::uint32_t bits, int n) {
  int place = 0;
#pragma unroll
  for (int step = 16; step > 0; step /= 2)
    place += countBits(bits & ((1U << (place + step)) - 1)) <= n ? step : 0;
  return place;
}

inline constexpr int edgeThreads = 128;

/// A warp takes `share` words at a time, up to 32, and deals their edge samples among its lanes.
template <class Sample, int Resident, class Body>
__global__ void __launch_bounds__(edgeThreads, Resident)
    edgeKernel(const __grid_constant__ Body body, const __grid_constant__ ThinStencil thin,
               const __grid_constant__ DenseArgs args, int share) {
  const DenseValidity validity{args};
  if (validity.areAllValid && args.period[0] > 0 && args.period[1] > 0 &&
      (args.planar || args.period[2] > 0))
    return;
  const int lane = threadIdx.x % 32, radius = body.derivatives().rule.radius();
  const auto words = static_cast<std::uint32_t>(args.words());
  // The last planes are all edge samples, and so come first.
  const std::uint32_t lastPlanes = args.wordOf({{0, 0, larger(args.size[2] - radius, 0)}});
  int degenerate = 0;
  constexpr int warps = edgeThreads / 32;
  for (std::uint32_t turn = (blockIdx.x * warps + threadIdx.x / 32) * share + lane;
       turn - lane < words; turn += gridDim.x * warps * share) {
    const Index3 first = args.sampleOf(turn + lastPlanes - (turn < words - lastPlanes ? 0 : words));
    const std::uint32_t edges = lane < share && turn < words ? validity.edgesOf(first, radius) : 0;
    if (!__any_sync(~0U, edges != 0))
      continue;
    int end = countBits(edges); // The number of edge samples up to and in this lane's word.
    for (int away = 1; away < 32; away *= 2)
      if (const int before = __shfl_up_sync(~0U, end, away); lane >= away)
        end += before;
    const int total = __shfl_sync(~0U, end, 31);
    for (int i = lane; i - lane < total; i += 32) {
      int holder = 0;
      for (int step = 16; step > 0; step /= 2)
        holder += __shfl_sync(~0U, end, holder + step - 1) <= i ? step : 0;
      const std::uint32_t bits = __shfl_sync(~0U, edges, holder);
      const int start = __shfl_sync(~0U, end, holder) - countBits(bits);
      const Index3 at{{__shfl_sync(~0U, first[0], holder) + nthBit(bits, i - start),
                       __shfl_sync(~0U, first[1], holder), __shfl_sync(~0U, first[2], holder)}};
      if (i >= total)
        continue;
      const Sample sample(body.derivatives(), thin, validity, at);
      if (!sample.isInterior)
        body(args, sample);
      degenerate += sample.isThin ? 1 : 0;
    }
  }
  for (int away = 16; away > 0; away /= 2)
    degenerate += __shfl_xor_sync(~0U, degenerate, away);
  if (lane == 0 && degenerate > 0)
    atomicAdd(&args.counts->degenerate, static_cast<unsigned long long>(degenerate));
}

} // namespace eddyline::device
