// Derivatives of the caller's arrays on the GPU, with the arithmetic of the sweeps over blocks. One
// kernel walks through the box as if all samples were interior, and a second mends the others.
//
// A `Body` computes and writes the outputs of a few samples: `body(args, samples)`, where `samples`
// are InteriorSamples or an EdgeSample. It has its `derivatives()` and their `highestDegree`, the
// `tupleBytes` of its largest output, and the `scratchBytes()` of shared memory that it needs for
// each sample.
#pragma once

#include "Operators/Derivatives/GpuDenseEdges.cuh"

namespace eddyline::device {

/// Takes gradients from the grid's axes to the world's, as toWorld() does in a block.
template <class Samples, class Real, int Count>
__device__ __forceinline__ Values<Vector<Real>, Count> inWorld(const DerivativeStencil& stencil,
                                                               const DenseArgs& args,
                                                               Values<Vector<Real>, Count> slopes) {
  const Tensor<Real>& toWorld = args.lattice.chainRule<Real>().toWorld;
  if (Samples::isPlain || stencil.upright) {
#pragma unroll
    for (int i = 0; i < 3 * Count; ++i)
      slopes[i / 3][i % 3] = fma(toWorld[i % 3][i % 3], slopes[i / 3][i % 3], Real{0});
  } else {
#pragma unroll
    for (int c = 0; c < Count; ++c)
      slopes[c] = toWorld * slopes[c] + Vector<Real>{};
  }
  return slopes;
}

/// A thread's samples of one plane, with central derivatives.
template <class Walk>
class InteriorSamples : public Walker<Walk> {
public:
  using Real = typename Walk::Real;
  static constexpr int count = Walk::values;
  static constexpr bool isPlain = Walk::isPlain;
  using Slopes = Values<Vector<Real>, count>;

  __device__ __forceinline__ InteriorSamples(const DerivativeStencil& stencil,
                                             const DenseArgs& args, typename Walk::Plane* planes,
                                             void* staging)
      : Walker<Walk>(args, planes, staging), args_(args), stencil_(stencil) {}

  __device__ static constexpr bool lacksSlope(int) { return false; }

  /// The derivatives of each value along the grid's axes.
  __device__ __forceinline__ Slopes slopes(int row, int degree) const {
    Slopes sums{};
    if (degree == 1 && !isStretched())
      forEachPair(row, [&](int axis, int distance, int c, Real below, Real above) {
        sums[c][axis] =
            fma(stencil_.plainIn<Real>().weights[distance - 1], above - below, sums[c][axis]);
      });
    else
      forEachPair(row, [&](int axis, int distance, int c, Real below, Real above) {
        const Real* const weights = weightsAt(row, axis, degree, distance);
        sums[c][axis] = addNeighbours(sums[c][axis], this->values(row)[c], below, above,
                                      __ldg(weights), __ldg(weights + 16));
      });
    return sums;
  }

private:
  __device__ __forceinline__ bool isStretched() const {
    return !isPlain && Walk::fields == 1 && stencil_.stretched;
  }

  /// Unless it is plain, a walk of a radius above 1 serves any radius up to its own.
  template <class F>
  __device__ __forceinline__ void forEachPair(int row, F add) const {
#pragma unroll
    for (int distance = 1; distance <= Walk::radius; ++distance)
      if (isPlain || distance == 1 || distance <= stencil_.rule.radius())
#pragma unroll
        for (int i = 0; i < 3 * count; ++i)
          if (const int axis = i / count, c = i % count; axis < 2 || !this->isPlanar())
            add(axis, distance, c, this->beside(row, c, axis, -distance),
                this->beside(row, c, axis, distance));
  }

  /// The weight below the sample in the CentralWeights. The weight above comes 16 values later.
  __device__ __forceinline__ const Real* weightsAt(int row, int axis, int degree,
                                                   int distance) const {
    const int shift = this->isPlanar() ? 4 : 3; // The table has a group for each block's edge.
    const int index = smaller(this->at(row)[axis], args_.size[axis] - 1);
    const int entry =
        isStretched() ? static_cast<int>(args_.lattice.table[axis]) + index + (1 << shift) : 0;
    const auto* const groups = args_.table<CentralWeights<Real>>(stencil_.central);
    return groups[entry >> shift].of[degree - 1][distance - 1][0] + (entry & ((1 << shift) - 1));
  }

  const DenseArgs& args_;
  const DerivativeStencil& stencil_;
};

template <class Walk, class Body>
__global__ void __launch_bounds__(Walk::threads, Walk::resident)
    interiorKernel(const __grid_constant__ Body body, const __grid_constant__ DenseArgs args) {
  __shared__ typename Walk::Plane planes[Walk::planes];
  __shared__ double staging[Walk::warps][32 * Body::tupleBytes / sizeof(double)];
  InteriorSamples<Walk> samples(body.derivatives(), args, planes, staging[threadIdx.x / 32]);
  samples.walk([&] { body(args, samples); });
}

/// Whether a walk for Grids::plain may take the stencil, if it has the same radius.
inline bool isPlain(const DerivativeStencil& stencil, const DenseArgs& args) {
  return stencil.upright && !stencil.stretched && !args.planar;
}

/// Queues the walk, and the mending unless `thin.degree` is 0. It returns false if the GPU has too
/// little shared memory.
template <class Walk, class Body>
bool differentiateDense(const DeviceContext& context, const Body& body, const ThinStencil& thin,
                        const DenseArgs& args) {
  const int scratch = body.scratchBytes() * Walk::rows * Walk::threads;
  const auto limit = cudaFuncAttributeMaxDynamicSharedMemorySize;
  if (scratch > 0 &&
      cudaFuncSetAttribute(interiorKernel<Walk, Body>, limit, scratch) != cudaSuccess) {
    cudaGetLastError();
    return false;
  }
  interiorKernel<Walk>
      <<<Walk::gridFor(args.size), Walk::threads, scratch, context.stream()>>>(body, args);

  using Sample = EdgeSample<typename Walk::Real, Walk::components, Walk::fields,
                            Walk::radius == 1 ? Body::highestDegree + 1 : 0>;
  constexpr std::int64_t warps = edgeThreads / 32, mostGroups = 4093;
  const int share = std::clamp<std::int64_t>(args.words() / mostGroups, 1, 32);
  const int groups = std::min(ceilDiv(args.words(), share * warps), mostGroups);
  if (thin.degree > 0)
    edgeKernel<Sample, sizeof(typename Walk::Tuple) <= 12 ? 5 : 4>
        <<<groups, edgeThreads, body.scratchBytes() * edgeThreads, context.stream()>>>(body, thin,
                                                                                       args, share);
  checkLaunch();
  return true;
}

} // namespace eddyline::device
