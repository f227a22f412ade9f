// Derivatives on the GPU: a thread block for each block.
//
// First every thread treats its lanes as interior, with wide loads and no branches. Then the
// block's edge samples, if it has any, are dealt out one to a thread and done again, so that a few
// of them do not hold up every warp. The kernels are bound by latency before bandwidth, so a full
// block among full neighbours waits for memory only twice, and at no barrier.
#pragma once

#include "Grid/DeviceContext.cuh"
#include "Operators/Derivatives/Derivatives.h"
#include "Operators/Derivatives/GpuLanes.cuh"

namespace eddyline::device {

/// What a kernel is compiled for. A `Radius` above 0 means first derivatives on an upright grid:
/// the kernel takes the mapping from the stencil's PlainGrid, and issues its loads at once.
template <int Radius, bool Stretched = false, int Components = 0, bool WithMetric = false,
          bool Curved = false, bool OfLevels = false>
struct Form {
  static constexpr int radius = Radius;
  static constexpr bool isGeneral = Radius == 0;
  static constexpr bool withMetric = WithMetric; ///< Whether grids with a metric are served too.
  static constexpr bool curved = Curved;         ///< Whether only curved grids are served.

  __device__ static constexpr Known known() {
    return {!isGeneral, Stretched, Components, OfLevels};
  }
};

/// The form of a kernel that reads the radius, the weights and the mapping at run time.
using General = Form<0>;
using GeneralWithMetric = Form<0, false, 0, true>;
/// The form for a velocity on levels, which reads the spacing from each block's lattice.
using LevelsForm = Form<1, false, 3, false, false, true>;
/// The form for curved grids. A `Radius` above 0 is for volumes, and 0 takes one sample at a time.
template <int Radius, int Components = 0>
using CurvedForm = Form<Radius, false, Components, false, true>;

/// Central derivatives of one component along the grid's axes.
template <class Form, class Shape, class Real, int N = lanesOf<Real>>
__device__ __forceinline__ Values<Vector<Real>, N>
central(const BlockDerivatives<Shape, Real>& block, int offset, int component, int degree) {
  constexpr bool plain = !Form::isGeneral;
  constexpr int radius = plain ? Form::radius : DerivativeRule::maxRadius;
  const bool antisymmetric = degree == 1 && !block.isStretched();
  const auto near = [&](int axis, int distance) {
    return block.at(block.star.readableStep(offset, axis, distance), 0) + component * Shape::size;
  };

  // The row around the lanes, which grows by a group of samples on each side at a time.
  constexpr int group = radius <= 2 ? radius : N;
  constexpr int margin = roundUp(radius, group);
  const auto centre =
      loadLanes<N>(block.at({block.star.centre, offset}, 0) + component * Shape::size);
  Real line[N + 2 * margin];
#pragma unroll
  for (int lane = 0; lane < N; ++lane)
    line[margin + lane] = centre[lane];

  Values<Vector<Real>, N> sums{};
#pragma unroll
  for (int distance = 1; distance <= radius; ++distance) {
    if (!plain && distance > 1 && distance > block.stencil.rule.radius())
      break;
    if ((distance - 1) % group == 0) {
      const auto below = loadLanes<group>(near(0, 1 - distance - group));
      const auto above = loadLanes<group>(near(0, N - 1 + distance));
#pragma unroll
      for (int i = 0; i < group; ++i) {
        line[margin + 1 - distance - group + i] = below[i];
        line[margin + N - 1 + distance + i] = above[i];
      }
    }
#pragma unroll
    for (int axis = 0; axis < activeAxes<Shape>; ++axis) {
      const auto rowBelow = axis > 0 ? loadLanes<N>(near(axis, -distance)) : centre;
      const auto rowAbove = axis > 0 ? loadLanes<N>(near(axis, distance)) : centre;
#pragma unroll
      for (int lane = 0; lane < N; ++lane) {
        const Real below = axis > 0 ? rowBelow[lane] : line[margin + lane - distance];
        const Real above = axis > 0 ? rowAbove[lane] : line[margin + lane + distance];
        const auto weight = [&](int side) {
          return __ldg(block.centralWeights(axis).of[degree - 1][distance - 1][side] +
                       Shape::local(offset, axis) + (axis == 0 ? lane : 0));
        };
        Real& sum = sums[lane][axis];
        sum = antisymmetric ? fma(block.stencil.template plainIn<Real>().weights[distance - 1],
                                  above - below, sum)
                            : addNeighbours(sum, centre[lane], below, above, weight(0), weight(1));
      }
    }
  }
  return sums;
}

/// Takes a gradient from the grid's axes to the world's. The general and the upright formula give
/// the same bits: the added zero settles the sign of a zero.
template <class Form, class Shape, class Real>
__device__ __forceinline__ Vector<Real> toWorld(const BlockDerivatives<Shape, Real>& block,
                                                const Vector<Real>& alongGrid) {
  Vector<Real> gradient = alongGrid; // differentiateCurved() gives world axes already.
#pragma unroll
  for (int d = 0; d < 3 && !Form::curved; ++d) {
    const Real* const row = block.chainRule().toWorld[d].at;
    if (Form::isGeneral)
      gradient[d] = dot({{__ldg(row), __ldg(row + 1), __ldg(row + 2)}}, alongGrid) + Real{0};
    else
      gradient[d] =
          fma(Form::known().ofLevels ? __ldg(row + d)
                                     : block.stencil.template plainIn<Real>().inverseSpacing[d],
              alongGrid[d], Real{0});
  }
  return gradient;
}

/// Has the L2 cache fetch a block that is due about a third of a wave later. That block's threads
/// then wait for the cache, and not for memory.
template <class Shape, class Real, class Form>
__device__ __forceinline__ void prefetchAhead(const StageArgs& args) {
#if __CUDA_ARCH__ >= 900
  constexpr int lead = (Form::curved ? 800 : 1600) / sizeof(Real);
  if (threadIdx.x != 0 || blockIdx.x + lead >= args.blocks)
    return;
  const int block = args.firstBlock + blockIdx.x + lead;
  const auto fetch = [&](const FieldRef& field, int components) {
    const int bytes = components * Shape::size * sizeof(Real);
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;"
                 :
                 : "l"(field.plane<Shape, Real>(block, 0)), "r"(bytes));
  };
  fetch(args.input, args.input.components);
  if (Form::curved)
    fetch(args.positions, 3);
  asm volatile("prefetch.global.L2 [%0];" : : "l"(args.topology.star + std::int64_t{6} * block));
  asm volatile("prefetch.global.L2 [%0];" : : "l"(MaskView<Shape>{args.valid}.of(block)));
#endif
}

/// Calls `interior(block, offset, validBits)` for this thread's lanes, and once all threads have,
/// `edge(block, offset, validity)` for this thread's share of the edge samples. On a curved grid,
/// `interior` returns the bits of the lanes that have to be redone as edge samples.
template <class Shape, class Real, class Form, class Interior, class Edge>
__device__ __forceinline__ void differentiate(const DerivativeStencil& stencil,
                                              const StageArgs& args, Interior interior, Edge edge) {
  prefetchAhead<Shape, Real, Form>(args);
  const int number = args.firstBlock + blockIdx.x;
  const BlockDerivatives<Shape, Real> block(args, stencil, number, Form::known());

  // Each warp reads the masks of the block's neighbours, and then its own, in one load.
  constexpr int faces = 2 * activeAxes<Shape>;
  constexpr int parts = Shape::maskWords / 4;
  const int lane = threadIdx.x % 32;
  const int face = lane / parts;
  const int source = face < faces ? args.topology.neighbour(number, face / 2, face % 2) : number;
  const uint4 words =
      source == noBlock
          ? uint4{}
          : __ldg(reinterpret_cast<const uint4*>(block.valid().of(source)) + lane % parts);
  const Slot slot{number, static_cast<int>(threadIdx.x) * lanesOf<Real>};
  std::uint32_t edges = 0;
  if constexpr (Form::curved)
    edges = interior(block, slot.offset, block.valid().bits(slot, lanesOf<Real>));
  else
    interior(block, slot.offset, block.valid().bits(slot, lanesOf<Real>));
  const bool full = (words.x & words.y & words.z & words.w) == ~0U;
  if (Form::curved ? __syncthreads_and(full && edges == 0) : __all_sync(~0U, full))
    return;

  __shared__ uint4 masks[32];
  __shared__ int count;
  __shared__ std::uint16_t offsets[Shape::size];
  if (threadIdx.x < 32)
    masks[lane] = words;
  if (threadIdx.x == 0)
    count = 0;
  __syncthreads();
  const StarValidity<Shape> validity{{reinterpret_cast<std::uint32_t*>(masks)},
                                     {faces, {0, 2, 4}, {1, 3, 5}}};
  // A thread lists the edge samples of one row; or on a curved grid, of its own lanes.
  const int first = Form::curved ? slot.offset : threadIdx.x * Shape::edge(0);
  const int x = first % Shape::edge(0);
  if (first < Shape::size)
    edges |=
        validity.edgesOfRow(first - x, Form::isGeneral ? stencil.rule.radius() : Form::radius) >>
            x &
        (Form::curved ? (1U << lanesOf<Real>)-1 : ~0U);
  if (edges != 0)
    for (int next = atomicAdd(&count, countBits(edges)); edges != 0; edges &= edges - 1)
      offsets[next++] = first + lowestBit(edges);
  __syncthreads();
  for (int i = threadIdx.x; i < count; i += threadsOf<Shape, Real>)
    edge(BlockDerivatives<Shape, Real>(args, stencil, number, Form::known()), offsets[i], validity);
}

/// Calls `edge(block, offset, validity)` for every sample, also if it is invalid. That is slower
/// than differentiate(), but still ahead of the bus, and compiles in a fraction of the time.
template <class Shape, class Real, class Edge>
__device__ __forceinline__ void differentiateEach(const DerivativeStencil& stencil,
                                                  const StageArgs& args, Edge edge) {
  const BlockDerivatives<Shape, Real> block(args, stencil, args.firstBlock + blockIdx.x);
#pragma unroll 1
  for (int offset = threadIdx.x; offset < Shape::size; offset += threadsOf<Shape, Real>)
    edge(block, offset, StarValidity<Shape>{block.valid(), block.star});
}

} // namespace eddyline::device
