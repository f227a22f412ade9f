// Loads staged pieces into blocks: a thread block for each block, and a thread for each sample.
#include "Grid/DeviceContext.cuh"
#include "Gpu/Kernels.h"

namespace eddyline::device {
namespace {

template <class Shape, class Real>
__device__ __forceinline__ Real valueOf(const Piece& piece, int component, Index3 sample,
                                        std::int64_t tuple) {
  const ComponentSource& source = piece.components[component];
  int offset = 0;
  if (source.resident.keys != nullptr) {
    tuple = source.resident.find(Shape::keyOf(sample + source.shift));
    offset = Shape::offsetOf(sample + source.shift);
  }
  const std::byte* const start = source.data + tuple * source.stride;
  return withScalar(source.type, [&](auto zero) {
    return static_cast<Real>(reinterpret_cast<const decltype(zero)*>(start)[offset]);
  });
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
  bool counted = false;
  bool invalidCopy = false;
  bool differing = false;
  for (int i = batch.firstSource[blockIdx.x]; i < batch.firstSource[blockIdx.x + 1]; ++i) {
    const Piece& piece = batch.pieces[batch.sources[i]];
    if (!piece.box.contains(sample))
      continue;
    const std::int64_t tuple = piece.index(sample);
    int state = piece.states != nullptr ? piece.states[tuple] : 0;
    for (int c = 0; c < components; ++c) {
      const Real value = valueOf<Shape, Real>(piece, c, sample, tuple);
      state |= isFinite(value) ? 0 : invalidState;
      if (best == absentState)
        out[c * Shape::size] = value;
      else
        differing |= bitCast<Bits>(value) != bitCast<Bits>(out[c * Shape::size]);
    }
    invalidCopy |= isUnflaggedAnd(invalidState, state);
    if (state >= best)
      continue;
    for (int c = 0; c < components && best != absentState; ++c)
      out[c * Shape::size] = valueOf<Shape, Real>(piece, c, sample, tuple);
    best = state;
    counted = piece.counted;
  }
  for (int c = 0; c < components && best == absentState; ++c)
    out[c * Shape::size] = 0;

  const bool valid = (best & invalidState) == 0;
  const std::uint32_t word = __ballot_sync(~0U, valid);
  const std::uint32_t owned = __ballot_sync(~0U, counted);
  if (threadIdx.x % 32 == 0) {
    MaskView<Shape>{target.valid}.of(block)[threadIdx.x / 32] = word;
    MaskView<Shape>{target.owned}.of(block)[threadIdx.x / 32] = owned;
  }
  if (invalidCopy && best == 0)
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
  withTypes(target.planar, target.field.isDouble, [&](auto shape, auto real) {
    using Shape = decltype(shape);
    loadKernel<Shape, decltype(real)>
        <<<batch.blocks, Shape::size, 0, stream>>>(target, batch, counts);
  });
  checkLaunch();
}

} // namespace eddyline::device
