// Derivatives on the GPU: a thread block for each block.
//
// First every thread treats its lanes as interior, with wide loads and no branches. Then the
// block's edge samples, if it has any, are dealt out one to a thread and done again, so that a few
// of them do not hold up every warp.
#pragma once

#include "Device/Lanes.cuh"
#include "Stencils/Derivatives.h"

namespace eddyline::device {

/// Central derivatives along the grid's axes of one component, whose own values are `centre`.
/// `MaxRadius` 1 is order 2, compiled apart so that all of its loads can be issued at once.
/// `Uniform` says that the stencil's uniform weights apply.
template <int MaxRadius, bool Uniform, class Shape, class Real, int N>
__device__ __forceinline__ Values<Vector<Real>, N>
central(const BlockDerivatives<Shape, Real>& block, int offset, int component, int degree,
        const Lanes<Real, N>& centre) {
  const auto near = [&](int axis, int steps) {
    return block.at(block.star.readableStep(offset, axis, steps), 0) + component * Shape::size;
  };
  const auto weights = [&](int axis, int distance, int side) {
    const Real* const table =
        block.centralWeights(axis).of[degree - 1][distance - 1][side] + Shape::local(offset, axis);
    if (!Uniform && axis == 0)
      return loadLanes<N>(table);
    const Real weight = !Uniform ? __ldg(table)
                        : sizeof(Real) == 4
                            ? Real(block.stencil.uniformFloatWeights[distance - 1][side])
                            : Real(block.stencil.uniformWeights[distance - 1][side]);
    Lanes<Real, N> same;
#pragma unroll
    for (int lane = 0; lane < N; ++lane)
      same[lane] = weight;
    return same;
  };

  // The row around the lanes, which grows by a group of samples on each side at a time.
  constexpr int group = MaxRadius == 1 ? 1 : N;
  Real line[N + 2 * MaxRadius];
#pragma unroll
  for (int lane = 0; lane < N; ++lane)
    line[MaxRadius + lane] = centre[lane];

  Values<Vector<Real>, N> sums{};
#pragma unroll
  for (int distance = 1; distance <= MaxRadius; ++distance) {
    if (distance > 1 && distance > block.stencil.rule.radius())
      break;
    if ((distance - 1) % group == 0) {
      const auto below = loadLanes<group>(near(0, 1 - distance - group));
      const auto above = loadLanes<group>(near(0, N - 1 + distance));
#pragma unroll
      for (int i = 0; i < group; ++i) {
        line[MaxRadius + 1 - distance - group + i] = below[i];
        line[MaxRadius + N - 1 + distance + i] = above[i];
      }
    }
#pragma unroll
    for (int axis = 0; axis < activeAxes<Shape>; ++axis) {
      const auto below = axis > 0 ? loadLanes<N>(near(axis, -distance)) : centre;
      const auto above = axis > 0 ? loadLanes<N>(near(axis, distance)) : centre;
      const auto weightBelow = weights(axis, distance, 0);
      const auto weightAbove = weights(axis, distance, 1);
#pragma unroll
      for (int lane = 0; lane < N; ++lane)
        sums[lane][axis] = addNeighbours(sums[lane][axis], centre[lane],
                                         axis > 0 ? below[lane] : line[MaxRadius + lane - distance],
                                         axis > 0 ? above[lane] : line[MaxRadius + lane + distance],
                                         weightBelow[lane], weightAbove[lane]);
    }
  }
  return sums;
}

/// The edge samples of the row whose number is this thread's, if there is one.
template <int MaxRadius, class Shape, class Real>
__device__ __forceinline__ std::uint32_t findEdges(const BlockDerivatives<Shape, Real>& block) {
  const int offset = threadIdx.x * Shape::edge(0);
  return offset < Shape::size ? block.template edgesOfRow<MaxRadius>(offset) : 0;
}

/// Calls `visit(offset)` for all that findEdges() found, after all that any thread wrote before.
/// Returns whether there are any.
template <class Shape, class F>
__device__ __forceinline__ bool forEachEdge(std::uint32_t edges, F visit) {
  __shared__ int count;
  __shared__ std::uint16_t offsets[Shape::size];
  if (threadIdx.x == 0)
    count = 0;
  if (__syncthreads_or(edges) == 0)
    return false;
  if (edges != 0)
    for (int next = atomicAdd(&count, countBits(edges)); edges != 0; edges &= edges - 1)
      offsets[next++] = threadIdx.x * Shape::edge(0) + lowestBit(edges);
  __syncthreads();
  for (int i = threadIdx.x; i < count; i += blockDim.x)
    visit(offsets[i]);
  return true;
}

template <class Real>
__device__ __forceinline__ Tensor<Real> loadTensor(const Tensor<Real>& from) {
  Tensor<Real> tensor;
#pragma unroll
  for (int i = 0; i < 9; ++i)
    tensor[i / 3][i % 3] = __ldg(&from[i / 3][i % 3]);
  return tensor;
}

} // namespace eddyline::device
