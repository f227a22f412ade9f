// Loads one sample of any kind, by weighing its copies against each other.
#pragma once

#include "Plan/LoadBatch.h"
#include "Platform/Real.h"

namespace eddyline::device {

/// Added to a sample's State if this rank counts the sample.
inline constexpr int countedState = unsetState;

template <class Shape, class Real>
__device__ __forceinline__ Real valueOf(const ComponentSource& source, Index3 sample, int block) {
  const std::byte* start = source.data;
  int offset = 0;
  if (source.resident.keys != nullptr) {
    // The earlier grid mostly has the same blocks, which spares the search.
    const Index3 key = Shape::keyOf(sample + source.shift);
    const bool isSame = block < source.resident.blocks && source.resident.keys[block] == key;
    start += (isSame ? block : source.resident.find(key)) * source.offsets.stride[0];
    offset = Shape::offsetOf(sample + source.shift);
  } else {
    start += source.offsets(sample);
  }
  return withScalar(source.type, [&](auto zero) {
    return static_cast<Real>(reinterpret_cast<const decltype(zero)*>(start)[offset]);
  });
}

/// The State of one sample of a segment, as readStates() gives it on the host.
template <class Shape>
__device__ __forceinline__ int stateOf(const Segment& segment, Index3 sample) {
  int state =
      segment.states != nullptr ? segment.states[FlatIndex<3>::over(segment.box)(sample)] : 0;
  for (const SelectorSource* selector = segment.selectors;
       selector != segment.selectors + segment.selectorCount; ++selector) {
    double value = 0;
    double squares = 0;
    for (int c = 0; c < selector->count; ++c) {
      value = valueOf<Shape, double>(selector->components[c], sample, 0);
      squares += value * value;
    }
    if (selector->count > 1)
      value = sqrt(squares);
    state |= value >= selector->low && value <= selector->high ? selector->marks.within
                                                               : selector->marks.outside;
  }
  return state;
}

template <class Shape>
__device__ __noinline__ bool holdsFillValue(const ComponentSource* sources, int components,
                                            Index3 sample, int block) {
  return missing::isMarked(
      components, [&](int c) { return valueOf<Shape, double>(sources[c], sample, block); },
      [&](int c) { return sources[c].group; });
}

/// The segments that may touch one block, earlier patches first.
struct Sources {
  const Segment* segments;
  const int* numbers;
  int count;

  __device__ Sources(const LoadBatch& batch, int number)
      : segments(batch.segments),
        numbers(batch.sources != nullptr ? batch.sources + batch.firstSource[number] : nullptr),
        count(numbers != nullptr ? batch.firstSource[number + 1] - batch.firstSource[number]
                                 : batch.segmentCount) {}

  __device__ const Segment& operator[](int i) const {
    return segments[numbers != nullptr ? numbers[i] : i];
  }

  /// Collective in a warp. A bit for each segment that meets the box; none if there are over 32.
  __device__ std::uint32_t meeting(const Extent3& box) const {
    const int lane = threadIdx.x % 32;
    return __ballot_sync(~0U,
                         count <= 32 && lane < count && !(*this)[lane].box.intersect(box).empty());
  }
};

/// Loads a sample from its winning copy, and returns its state.
template <class Shape, class Real>
__device__ __noinline__ int loadSample(const LoadTarget& target, const LoadBatch& batch, Slot slot,
                                       LoadCounts* counts) {
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  const int block = slot.block, offset = slot.offset;
  const Sources sources(batch, block - batch.firstBlock);
  const Index3 sample = Shape::sampleAt(target.topology.keys[block], offset);
  Real* const out = target.field.plane<Shape, Real>(block, 0) + offset;
  const int components = target.field.components;

  int best = absentState;
  const Segment* winner = nullptr;
  Index3 placeOfWinner{};
  const Segment* first = nullptr;
  Real magnitude = 0; // The magnitude of the winning copy's largest component.
  bool unusableCopy = false;
  bool hiddenCell = false;
  bool differing = false;
  for (int i = 0; i < sources.count; ++i) {
    const Segment& segment = sources[i];
    if (!segment.box.contains(sample))
      continue;
    Index3 place = sample;
    int state =
        segment.listing != nullptr ? segment.locate(place) : stateOf<Shape>(segment, sample);
    if (state == absentState && segment.listing != nullptr)
      continue;
    first = first != nullptr ? first : &segment;
    hiddenCell |= state >= hiddenCellState;
    state &= absentState;
    Real largest = 0;
    bool isOrdinary = true;
    for (int c = 0; c < components; ++c) {
      const Real value = valueOf<Shape, Real>(segment.components[c], place, block);
      state |= isFinite(value) ? 0 : invalidState;
      largest = largerMagnitude(largest, value);
      isOrdinary &= missing::isOrdinary(value);
      if (best == absentState)
        out[c * Shape::size] = value;
      else
        differing |= bitCast<Bits>(value) != bitCast<Bits>(out[c * Shape::size]);
    }
    if (!isOrdinary && (state & invalidState) == 0 &&
        holdsFillValue<Shape>(segment.components, components, place, block))
      state |= invalidState;
    unusableCopy |= isUnflaggedAnd(target.unusable, state);
    if (state >= best)
      continue;
    for (int c = 0; c < components && best != absentState; ++c)
      out[c * Shape::size] = valueOf<Shape, Real>(segment.components[c], place, block);
    best = state;
    winner = &segment;
    placeOfWinner = place;
    magnitude = largest;
  }
  for (int c = 0; c < components && best == absentState; ++c)
    out[c * Shape::size] = 0;
  for (int input = 0, next = components; input < batch.carriedCount; ++input)
    for (int c = 0; c < batch.carried[input].components; ++c, ++next)
      batch.carried[input].write<Shape, double>(block, c, [&](auto* plane) {
        plane[offset] = winner != nullptr
                            ? valueOf<Shape, double>(winner->components[next], placeOfWinner, block)
                            : NAN;
      });
  for (int c = 0; c < target.positions.components; ++c) {
    Real position = 0;
    if (first != nullptr)
      position = valueOf<Shape, Real>(first->components[batch.firstPosition + c], sample, block);
    if (first != nullptr && c < 3 && first->translation[c] != 0)
      position = static_cast<Real>(position + first->translation[c]);
    target.positions.plane<Shape, Real>(block, c)[offset] = position;
    best |= isFinite(position) ? 0 : invalidState | wallState;
  }

  const bool valid = (best & invalidState) == 0;
  if (const auto bits = bitCast<unsigned long long>(double{magnitude});
      valid && magnitude >= static_cast<Real>(missing::hugeValue) && bits > counts->hugest)
    atomicMax(&counts->hugest, bits);
  if (unusableCopy && (best & target.unusable) == 0)
    counts->shadowed = 1;
  if (differing)
    counts->differing = 1;
  return best | (hiddenCell ? hiddenCellState : 0) |
         (winner != nullptr && winner->counted ? countedState : 0);
}

} // namespace eddyline::device
