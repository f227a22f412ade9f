// Loads a column of samples with all of its loads in flight at once. That serves most blocks: those
// that hold ordinary values, and lie in one segment, or in listed ones that share no sample.
#pragma once

#include "Gpu/LoadSample.cuh"

namespace eddyline::device {

inline constexpr int columnLength = 8;

/// The threads that share a block, which is also the distance between the offsets of a column.
template <class Shape>
constexpr int columnsOf = Shape::size / columnLength;

/// Adds the marks of a segment to the states of the samples that are `step` apart along an axis,
/// from `sample` on. Absent samples are left out.
template <class Shape>
__device__ __forceinline__ void markColumn(const Segment& segment, Index3 sample, int axis,
                                           int step, int (&states)[columnLength]) {
  if (segment.states != nullptr || segment.selectorCount != 1 || segment.selectors->count != 1 ||
      segment.selectors->components->resident.keys != nullptr) {
#pragma unroll
    for (int k = 0; k < columnLength; ++k)
      if (states[k] != absentState)
        states[k] |= stateOf<Shape>(segment, sample + Index3::along(axis, k * step));
    return;
  }
  const SelectorSource mask = *segment.selectors;
  const ComponentSource& source = *mask.components;
  const std::byte* const from = source.data + source.offsets(sample);
  const std::int64_t apart = step * source.offsets.stride[axis];
  withScalar(source.type, [&](auto zero) {
    decltype(zero) values[columnLength];
#pragma unroll
    for (int k = 0; k < columnLength; ++k)
      values[k] = states[k] != absentState
                      ? *reinterpret_cast<const decltype(zero)*>(from + k * apart)
                      : zero;
#pragma unroll
    for (int k = 0; k < columnLength; ++k)
      if (const auto value = static_cast<double>(values[k]); states[k] != absentState)
        states[k] |=
            value >= mask.low && value <= mask.high ? mask.marks.within : mask.marks.outside;
  });
}

template <class F>
__device__ __forceinline__ void alongColumn(F work) {
#pragma unroll
  for (int k = 0; k < columnLength; ++k)
    work(k);
}

/// The axis of a column, and how far apart its samples are along it.
template <class Shape>
constexpr int columnAxis = activeAxes<Shape> - 1;
template <class Shape>
constexpr int columnStep = columnsOf<Shape> / Shape::stride(columnAxis<Shape>);

/// Copies a segment's samples of the column from `first` on, and marks those that are not finite.
/// Sample k lies `offsetOf(source, k)` bytes into a source. If it `clears`, absent ones become 0,
/// or in a carried field NaN. Returns false if the samples need loadSample() after all.
template <class Shape, class Real, class F>
__device__ __forceinline__ bool copyColumn(const LoadTarget& target, const LoadBatch& batch,
                                           const Segment& segment, Slot first, F offsetOf,
                                           bool clears, int (&states)[columnLength]) {
  bool isPlain = true;
  const auto copy = [&](const ComponentSource& source, auto* plane, float ofAbsent, auto inspect) {
    using T = std::remove_pointer_t<decltype(plane)>;
    if (!(isPlain = isPlain && source.resident.keys == nullptr))
      return;
    T values[columnLength];
    withScalar(source.type, [&](auto zero) {
      alongColumn([&](int k) {
        values[k] = states[k] == absentState
                        ? ofAbsent
                        : static_cast<T>(*reinterpret_cast<const decltype(zero)*>(
                              source.data + offsetOf(source, k)));
      });
    });
    alongColumn([&](int k) {
      if (clears || states[k] != absentState)
        plane[first.offset + k * columnsOf<Shape>] = values[k];
      inspect(values[k], states[k]);
    });
  };

  const ComponentSource* next = segment.components;
  for (int c = 0; c < target.field.components; ++c)
    copy(*next++, target.field.plane<Shape, Real>(first.block, c), 0, [&](Real value, int& state) {
      if (!(std::abs(value) < missing::smallestMark) && !missing::isOrdinary(value))
        isFinite(value) ? isPlain = false : state |= invalidState;
    });
  for (const FieldRef* field = batch.carried; field != batch.carried + batch.carriedCount; ++field)
    for (int c = 0; c < field->components; ++c)
      field->write<Shape, double>(
          first.block, c, [&](auto* plane) { copy(*next++, plane, NAN, [](auto, int) {}); });
  for (int c = 0; c < target.positions.components; ++c)
    copy(*next++, target.positions.plane<Shape, Real>(first.block, c), 0, [&](Real value, int) {
      isPlain = isPlain && isFinite(value) && (c == 3 || segment.translation[c] == 0);
    });
  return isPlain;
}

/// Loads a column, and sets its states, if one segment holds all of its samples that there are.
/// Returns as copyColumn() does.
template <class Shape, class Real>
__device__ __forceinline__ bool loadColumn(const LoadTarget& target, const LoadBatch& batch,
                                           const Segment& segment, Slot first, Index3 key,
                                           int (&states)[columnLength]) {
  constexpr int axis = columnAxis<Shape>, step = columnStep<Shape>;
  const Index3 sample = Shape::sampleAt(key, first.offset);
  const Extent3 box = segment.box;
  const int own = segment.counted ? countedState : 0;
  alongColumn([&](int k) {
    states[k] = box.contains(sample + Index3::along(axis, k * step)) ? own : absentState;
  });
  const auto offsetOf = [&](const ComponentSource& source, int k) {
    return source.offsets(sample) + k * (step * source.offsets.stride[axis]);
  };
  const bool isPlain =
      copyColumn<Shape, Real>(target, batch, segment, first, offsetOf, true, states);
  if (segment.states != nullptr || segment.selectorCount > 0)
    markColumn<Shape>(segment, sample, axis, step, states);
  return isPlain;
}

/// The same from the listed segments that are `meeting` the block, if no two have the same sample.
template <class Shape, class Real>
__device__ __forceinline__ bool loadListedColumn(const LoadTarget& target, const LoadBatch& batch,
                                                 std::uint32_t meeting, Slot first, Index3 key,
                                                 int (&states)[columnLength]) {
  alongColumn([&](int k) { states[k] = absentState; });
  bool isPlain = meeting != 0;
  for (bool clears = true; meeting != 0 && isPlain; meeting &= meeting - 1, clears = false) {
    const Segment& segment = batch.segments[lowestBit(meeting)];
    TupleFinder find(*segment.listing);
    int tuples[columnLength], ofSegment[columnLength];
    alongColumn([&](int k) {
      const Index3 sample = Shape::sampleAt(key, first.offset + k * columnsOf<Shape>);
      const Listed listed = segment.box.contains(sample) ? find(sample) : Listed{-1, 0};
      tuples[k] = listed.tuple;
      ofSegment[k] = listed.state(segment.states);
      if (ofSegment[k] == absentState)
        return;
      isPlain = isPlain && states[k] == absentState && (~ofSegment[k] & absentState) != 0;
      ofSegment[k] |= segment.counted ? countedState : 0;
    });
    const auto offsetOf = [&](const ComponentSource& source, int k) {
      return source.offsets({{tuples[k], 0, 0}});
    };
    isPlain = isPlain &&
              copyColumn<Shape, Real>(target, batch, segment, first, offsetOf, clears, ofSegment);
    alongColumn([&](int k) { states[k] = ofSegment[k] != absentState ? ofSegment[k] : states[k]; });
  }
  return isPlain;
}

} // namespace eddyline::device
