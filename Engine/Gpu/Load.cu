// Loads segments into blocks. A thread has a column of samples along the block's last axis.
//
// Most blocks lie in one segment, or in listed ones that share no sample, and hold ordinary values.
// A thread then has the loads of its whole column in flight at once. In any other block it weighs
// each sample's copies against each other.
#include "Gpu/Kernels.h"
#include "Grid/DeviceContext.cuh"
#include "Platform/Real.h"

namespace eddyline::device {
namespace {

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

constexpr int threads = 256, columnLength = 8;

/// The threads that share a block, which is also the distance between the offsets of a column.
template <class Shape>
constexpr int columnsOf = Shape::size / columnLength;

/// Added to a sample's State if this rank counts the sample.
constexpr int countedState = unsetState;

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
  for (int input = 0, next = components; input < batch.carriedCount && winner != nullptr; ++input)
    for (int c = 0; c < batch.carried[input].components; ++c, ++next)
      batch.carried[input].write<Shape, double>(block, c, [&](auto* plane) {
        plane[offset] = valueOf<Shape, double>(winner->components[next], placeOfWinner, block);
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
/// Sample k lies `offsetOf(source, k)` bytes into a source. Absent ones become 0 if `clears`.
/// Returns false if the samples need loadSample() after all.
template <class Shape, class Real, class F>
__device__ __forceinline__ bool copyColumn(const LoadTarget& target, const LoadBatch& batch,
                                           const Segment& segment, Slot first, F offsetOf,
                                           bool clears, int (&states)[columnLength]) {
  bool isPlain = true;
  const auto copy = [&](const ComponentSource& source, auto* plane, auto inspect) {
    using T = std::remove_pointer_t<decltype(plane)>;
    if (!(isPlain = isPlain && source.resident.keys == nullptr))
      return;
    T values[columnLength];
    withScalar(source.type, [&](auto zero) {
      alongColumn([&](int k) {
        values[k] = states[k] == absentState
                        ? 0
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
    copy(*next++, target.field.plane<Shape, Real>(first.block, c), [&](Real value, int& state) {
      if (!(std::abs(value) < missing::smallestMark) && !missing::isOrdinary(value))
        isFinite(value) ? isPlain = false : state |= invalidState;
    });
  for (const FieldRef* field = batch.carried; field != batch.carried + batch.carriedCount; ++field)
    for (int c = 0; c < field->components; ++c)
      field->write<Shape, double>(first.block, c,
                                  [&](auto* plane) { copy(*next++, plane, [](auto, int) {}); });
  for (int c = 0; c < target.positions.components; ++c)
    copy(*next++, target.positions.plane<Shape, Real>(first.block, c), [&](Real value, int) {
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
