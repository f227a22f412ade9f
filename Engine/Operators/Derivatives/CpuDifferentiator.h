// Derivatives on the CPU: whole planes of a block at a time, in loops that vectorise.
#pragma once

#include "Operators/Derivatives/CpuPlanes.h"
#include "Operators/Derivatives/Derivatives.h"

namespace eddyline::host {

template <class Shape, class Real>
class Differentiator {
public:
  static constexpr int size = Shape::size;
  static constexpr int width = Shape::edge(0);
  static constexpr int slice = Shape::stride(2);
  using Planes = Real[3][size];

  explicit Differentiator(const BlockDerivatives<Shape, Real>& block) : block_(block) {
    forEachAxis([&](auto axis) { findEdges<axis>(); });
  }

  /// Writes first derivatives of `components` along the world's axes, or second along the grid's.
  template <int Count>
  void differentiate(Values<int, Count> components, int degree, Planes* out) const {
    const bool oneSweep =
        degree == 1 && block_.chainRule().plain && block_.stencil.rule.radius() == 1;
    for (int c = 0; c < Count; ++c) {
      oneSweep ? sweepSecondOrder(components[c], out[c]) : sweep(components[c], degree, out[c]);
    }
    forEachAxis([&](auto axis) {
      const Real factor = oneSweep ? block_.chainRule().inverseSpacing(axis) : 1;
      const int plane = oneSweep ? block_.chainRule().world[axis] : axis;
      std::for_each_n(edges_[axis], edgeCounts_[axis], [&](int offset) {
        const auto edge =
            block_.template atEdge<0, axis, axis>(validity(), offset, components, degree);
        for (int c = 0; c < Count; ++c)
          out[c][plane][offset] = edge[c][axis] * factor;
      });
    });
    for (int c = 0; c < Count && degree == 1 && !oneSweep; ++c)
      turnToWorld(out[c]);
  }

  /// Sets the first derivatives along the world's axes to NaN where they have no window.
  void markUnknown(Planes& planes) const {
    for (int row = 0; row < size && !block_.valid().isFull(block_.star.centre); row += width) {
      const ThinRow thin = validity().thinOfRow(*block_.lattice, row, 1).inWorld(*block_.lattice);
      for (int d = 0; d < 3; ++d)
        for (std::uint32_t bits = thin.along[d]; bits != 0; bits &= bits - 1)
          planes[d][row + lowestBit(bits)] = NAN;
    }
  }

private:
  /// Calls `visit(axis)` with a constant for each axis along which a block has neighbours.
  template <class F>
  static void forEachAxis(F visit) {
    visit(std::integral_constant<int, 0>{});
    visit(std::integral_constant<int, 1>{});
    if constexpr (activeAxes<Shape> == 3)
      visit(std::integral_constant<int, 2>{});
  }

  template <int Axis>
  void findEdges() {
    const auto full = [&](int block) { return block != noBlock && block_.valid().isFull(block); };
    if (full(block_.star.centre) && full(block_.star.lower[Axis]) && full(block_.star.upper[Axis]))
      return;
    const Extent3 all = Shape::extentOf(block_.args.topology.keys[block_.star.centre]);
    const Extent3 wanted =
        (block_.stencil.ownOnly ? all.intersect(block_.lattice->samples) : all).shift(-all.lo);
    wanted.lineStarts().forEach([&](Index3 first) {
      const int offset = Shape::offsetOf(first) - first[0];
      for (std::uint32_t bits =
               validity().template edgesOfRow<Axis, Axis>(offset, block_.stencil.rule.radius()) &
               ((1U << wanted.hi[0]) - (1U << first[0]));
           bits != 0; bits &= bits - 1)
        edges_[Axis][edgeCounts_[Axis]++] = static_cast<std::uint16_t>(offset + lowestBit(bits));
    });
  }

  /// Hardware prefetchers stop at each page, and do not foresee the jumps between layers of blocks.
  /// So with each slice of this block, this prefetches a share of what the next blocks will read.
  __attribute__((always_inline)) void prefetchAhead(int component, int first) const {
    const auto ahead = [&](int block, int offset) { return block_.at({block, offset}, component); };
    const BlockStar<Shape>& star = block_.star;
    prefetch(ahead(star.centre + 2, first), slice);
    prefetch(ahead(star.lower[1] + 1, first + slice - width), width);
    prefetch(ahead(star.upper[1] + 1, first), width);
    if constexpr (activeAxes<Shape> == 3) {
      prefetch(ahead(star.lower[2] + 1, size - slice + first / Shape::edge(2)), 1);
      prefetch(ahead(star.upper[2] + 1, first / Shape::edge(2)), 1);
    }
  }

  void turnToWorld(Planes& planes) const {
    vectorised([&] {
      const Tensor<Real> toWorld = block_.chainRule().toWorld;
      for (int s = 0; s < size; ++s) {
        const Vector<Real> v = toWorld * Vector<Real>{{planes[0][s], planes[1][s], planes[2][s]}};
        planes[0][s] = v[0];
        planes[1][s] = v[1];
        planes[2][s] = v[2];
      }
    });
  }

  /// Sweeps the common case: order 2 on a uniform lattice along the world's axes. Axis 0 is first
  /// taken as if the block were one long line, and then mended at the ends of each row.
  void sweepSecondOrder(int component, Planes& out) const {
    vectorised([&] {
      const Index3 world = block_.chainRule().world;
      Real* const planes[3] = {out[world[0]], out[world[1]], out[world[2]]};
      const Real* const own = near(0, 0, 0, component);
      const Real* lower[3] = {};
      const Real* upper[3] = {};
      Real factors[3] = {};
      forEachAxis([&](auto axis) {
        lower[axis] = near(0, axis, -1, component);
        upper[axis] = near(0, axis, Shape::edge(axis), component);
        factors[axis] = block_.chainRule().inverseSpacing(axis) / 2;
      });
      const auto difference = [&](int axis, int first, int count, const Real* below,
                                  const Real* above) {
#pragma omp simd
        for (int i = 0; i < count; ++i)
          planes[axis][first + i] = (above[i] - below[i]) * factors[axis];
      };
      // Whole vectors in stretches that overlap, so most stores are aligned and none is scalar.
      for (const int first : {1, size - 17})
        difference(0, first, 16, own + first - 1, own + first + 1);
      difference(0, 16, size - 32, own + 15, own + 17);
      for (int z = 0; z < size; z += slice) {
        prefetchAhead(component, z);
        if constexpr (activeAxes<Shape> == 3)
          difference(2, z, slice, z > 0 ? own + z - slice : lower[2],
                     z + slice < size ? own + z + slice : upper[2]);
        else
          std::fill_n(planes[2], size, 0);
        EDDYLINE_UNROLL
        for (int y = 0; y < slice; y += width) {
          const int s = z + y;
          difference(1, s, width, y > 0 ? own + s - width : lower[1] + z,
                     y + width < slice ? own + s + width : upper[1] + z);
          planes[0][s] = (own[s + 1] - lower[0][s]) * factors[0];
          planes[0][s + width - 1] = (upper[0][s] - own[s + width - 2]) * factors[0];
        }
      }
    });
  }

  StarValidity<Shape> validity() const {
    return {block_.valid(), block_.star};
  }

  const Real* near(int offset, int axis, int distance, int component) const {
    return block_.at(block_.star.readableStep(offset, axis, distance), component);
  }

  /// Writes central derivatives along the grid's axes, as if every sample were interior.
  void sweep(int component, int degree, Planes& out) const {
    vectorised([&] {
      for (int z = 0; z < size; z += slice)
        prefetchAhead(component, z);
      memset(out, 0, sizeof out);
      sweepRows(component, degree, out[0]);
      sweepSlices<1>(component, degree, out[1]);
      if constexpr (activeAxes<Shape> == 3)
        sweepSlices<2>(component, degree, out[2]);
    });
  }

  void sweepRows(int component, int degree, Real* out) const {
    constexpr int margin = DerivativeRule::maxRadius;
    const Real* const centre = near(0, 0, 0, component);
    const Real* const lower = near(0, 0, -margin, component);
    const Real* const upper = near(0, 0, width, component);
    alignas(64) Real lines[size / width][width + 2 * margin];
    for (int row = 0; row < size / width; ++row) {
      memcpy(lines[row], lower + row * width, margin * sizeof(Real));
      memcpy(lines[row] + margin, centre + row * width, width * sizeof(Real));
      memcpy(lines[row] + margin + width, upper + row * width, margin * sizeof(Real));
    }
    for (int distance = 1; distance <= block_.stencil.rule.radius(); ++distance) {
      Real weights[2][width];
      for (int side = 0; side < 2; ++side)
        std::copy_n(block_.centralWeights(0).of[degree - 1][distance - 1][side], width,
                    weights[side]);
      for (int row = 0; row < size / width; ++row) {
        const Real* const line = lines[row] + margin;
        Real* const sum = out + row * width;
#pragma omp simd
        for (int x = 0; x < width; ++x)
          sum[x] = addNeighbours(sum[x], centre[row * width + x], line[x - distance],
                                 line[x + distance], weights[0][x], weights[1][x]);
      }
    }
  }

  template <int Axis>
  void sweepSlices(int component, int degree, Real* out) const {
    constexpr int stride = Shape::stride(Axis);
    for (int distance = 1; distance <= block_.stencil.rule.radius(); ++distance) {
      const auto& weights = block_.centralWeights(Axis).of[degree - 1][distance - 1];
      for (int position = 0; position < Shape::edge(Axis); ++position) {
        const Real* const centre = near(position * stride, Axis, 0, component);
        const Real* const below = near(position * stride, Axis, -distance, component);
        const Real* const above = near(position * stride, Axis, distance, component);
        const Real weightBelow = weights[0][position];
        const Real weightAbove = weights[1][position];
        Real* const sum = out + position * stride;
        for (int start = 0; start < size; start += stride * Shape::edge(Axis)) {
#pragma omp simd
          for (int s = 0; s < stride; ++s)
            sum[start + s] = addNeighbours(sum[start + s], centre[start + s], below[start + s],
                                           above[start + s], weightBelow, weightAbove);
        }
      }
    }
  }

  const BlockDerivatives<Shape, Real>& block_;
  std::uint16_t edges_[3][size]; ///< For each axis, the samples that are at an edge along it.
  int edgeCounts_[3] = {};
};

} // namespace eddyline::host
