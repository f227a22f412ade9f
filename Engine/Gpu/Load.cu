// Loads staged segments into blocks: a thread block for each block, and a thread for each sample.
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

template <class Shape, class Real>
__global__ void __launch_bounds__(Shape::size)
    loadKernel(LoadTarget target, LoadBatch batch, LoadCounts* counts) {
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  const int block = batch.firstBlock + blockIdx.x;
  const Index3 sample = Shape::sampleAt(target.topology.keys[block], threadIdx.x);
  Real* const out = target.field.plane<Shape, Real>(block, 0) + threadIdx.x;
  const int components = target.field.components;

  int best = absentState;
  const Segment* winner = nullptr;
  const Segment* first = nullptr;
  Real magnitude = 0; // The magnitude of the winning copy's largest component.
  bool unusableCopy = false;
  bool hiddenCell = false;
  bool differing = false;
  for (int i = batch.firstSource[blockIdx.x]; i < batch.firstSource[blockIdx.x + 1]; ++i) {
    const Segment& segment = batch.segments[batch.sources[i]];
    if (!segment.box.contains(sample))
      continue;
    first = first != nullptr ? first : &segment;
    int state = stateOf<Shape>(segment, sample);
    hiddenCell |= state >= hiddenCellState;
    state &= absentState;
    Real largest = 0;
    bool isOrdinary = true;
    for (int c = 0; c < components; ++c) {
      const Real value = valueOf<Shape, Real>(segment.components[c], sample, block);
      state |= isFinite(value) ? 0 : invalidState;
      largest = largerMagnitude(largest, value);
      isOrdinary &= missing::isOrdinary(value);
      if (best == absentState)
        out[c * Shape::size] = value;
      else
        differing |= bitCast<Bits>(value) != bitCast<Bits>(out[c * Shape::size]);
    }
    if (!isOrdinary && (state & invalidState) == 0 &&
        holdsFillValue<Shape>(segment.components, components, sample, block))
      state |= invalidState;
    unusableCopy |= isUnflaggedAnd(target.unusable, state);
    if (state >= best)
      continue;
    for (int c = 0; c < components && best != absentState; ++c)
      out[c * Shape::size] = valueOf<Shape, Real>(segment.components[c], sample, block);
    best = state;
    winner = &segment;
    magnitude = largest;
  }
  for (int c = 0; c < components && best == absentState; ++c)
    out[c * Shape::size] = 0;
  for (int input = 0, next = components; input < batch.carriedCount && winner != nullptr; ++input)
    for (int c = 0; c < batch.carried[input].components; ++c, ++next)
      batch.carried[input].write<Shape, double>(block, c, [&](auto* plane) {
        plane[threadIdx.x] = valueOf<Shape, double>(winner->components[next], sample, block);
      });
  for (int c = 0; c < target.positions.components; ++c) {
    Real position = 0;
    if (first != nullptr)
      position = valueOf<Shape, Real>(first->components[batch.firstPosition + c], sample, block);
    if (first != nullptr && c < 3 && first->translation[c] != 0)
      position = static_cast<Real>(position + first->translation[c]);
    target.positions.plane<Shape, Real>(block, c)[threadIdx.x] = position;
    best |= isFinite(position) ? 0 : invalidState | wallState;
  }

  const bool valid = (best & invalidState) == 0;
  const bool counted = winner != nullptr && winner->counted;
  const auto setMask = [&](std::uint32_t* mask, bool bit) {
    if (const std::uint32_t word = __ballot_sync(~0U, bit); threadIdx.x % 32 == 0)
      MaskView<Shape>{mask}.of(block)[threadIdx.x / 32] = word;
  };
  setMask(target.valid, valid);
  setMask(target.sound, valid);
  setMask(target.owned, counted);
  setMask(target.gaps, (best & (invalidState | wallState)) == invalidState);
  setMask(target.hiddenCells, hiddenCell);
  if (const auto bits = bitCast<unsigned long long>(double{magnitude});
      valid && magnitude >= static_cast<Real>(missing::hugeValue) && bits > counts->hugest)
    atomicMax(&counts->hugest, bits);
  if (unusableCopy && (best & target.unusable) == 0)
    counts->shadowed = 1;
  if (differing)
    counts->differing = 1;
  const int validSamples = __syncthreads_count(valid && counted);
  if (threadIdx.x == 0)
    atomicAdd(&counts->validSamples, static_cast<unsigned long long>(validSamples));
}

} // namespace

void checkKernelImage() {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, loadKernel<VolumeBlock, float>),
        "looking for code that this GPU can run");
}

void load(const LoadTarget& target, const LoadBatch& batch, LoadCounts* counts,
          cudaStream_t stream) {
  withTypes(target.planar, target.field.isDouble(), [&](auto shape, auto real) {
    using Shape = decltype(shape);
    loadKernel<Shape, decltype(real)>
        <<<batch.blocks, Shape::size, 0, stream>>>(target, batch, counts);
  });
  checkLaunch();
}

} // namespace eddyline::device
