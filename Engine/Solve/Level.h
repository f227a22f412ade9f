// The 7-point equations on the samples of a sparse grid.
#pragma once

#include "Grid/HostContext.h"
#include "Grid/SparseGrid.h"
#include "Plan/StageArgs.h"

namespace eddyline::laplace {

/// To the next sample along each axis; 0 unless both exist.
struct Coupling : Field<double, 3> {};
struct Diagonal : Field<double> {};
struct Guess : Field<double> {};
struct Source : Field<double> {};

template <class Context, class Shape>
using Level = SparseGrid<Context, Shape, Coupling, Diagonal, Guess, Source>;

template <class View, class F>
EDDYLINE_HD FieldView<typename View::Shape, double> planesOf(const View& view, F field) {
  return view.values.template field<typename View::Shape>(field);
}

/// The next slot on one `side`, which is -1 or 1.
template <class View>
EDDYLINE_HD Slot beside(const View& view, Slot slot, int axis, int side) {
  return BlockStar<typename View::Shape>::around(view.topology, slot.block)
      .step(slot.offset, axis, side);
}

/// Calls `visit(next, axis, coupling)` for the slots around one that have a block.
template <class View, class F>
EDDYLINE_HD void forEachNeighbour(const View& view, Slot slot, F visit) {
  const auto star = BlockStar<typename View::Shape>::around(view.topology, slot.block);
  EDDYLINE_UNROLL
  for (int face = 0; face < 2 * activeAxes<typename View::Shape>; ++face)
    if (const Slot next = star.step(slot.offset, face / 2, face % 2 * 2 - 1); next.block != noBlock)
      visit(next, face / 2, planesOf(view, Coupling{})(face % 2 == 0 ? next : slot, face / 2));
}

/// How many samples of a row one thread takes at a time. Those of a GPU's warp lie side by side.
template <class Context, class Shape>
constexpr int runWidth = std::is_same_v<Context, HostContext> ? Shape::edge(0) : 1;

/// A bit for each sample to solve for, in the run that starts at a slot.
template <int Width, class View>
EDDYLINE_HD std::uint32_t unknownsOfRun(const View& view, Slot first) {
  return view.existing.bits(first, Width) & ~view.padded.bits(first, Width);
}

/// Calls `visit(slot)` for each sample to solve for in a run.
EDDYLINE_EITHER_SIDE
template <int Width, class View, class F>
__attribute__((flatten)) EDDYLINE_HD void forEachInRun(const View& view, Slot first,
                                                       const F& visit) {
  // A run of one is listed only if it has an unknown.
  for (std::uint32_t bits = Width > 1 ? unknownsOfRun<Width>(view, first) : 1; bits != 0;
       bits &= bits - 1)
    visit(Slot{first.block, first.offset + lowestBit(bits)});
}

/// For so many samples of a row, their neighbours' values, weighted by their couplings.
template <int Width, class View>
EDDYLINE_HD Values<double, Width> pulls(const View& view, Slot first,
                                        FieldView<typename View::Shape, double> values) {
  using Shape = typename View::Shape;
  const auto star = BlockStar<Shape>::around(view.topology, first.block);
  const auto ties = planesOf(view, Coupling{});
  Values<double, Width> sums{};
  // Adds to `count` sums from number `x` on, for the samples from `next` on.
  const auto add = [&](int x, int count, int axis, int side) {
    const Slot own{first.block, first.offset + x}, next = star.step(own.offset, axis, side);
    if (next.block == noBlock)
      return;
    const double *const couplings = &ties(side < 0 ? next : own, axis), *const theirs =
                                                                            &values(next);
    for (int i = 0; i < count; ++i)
      sums[x + i] += couplings[i] * theirs[i];
  };
  add(0, 1, 0, -1);
  if constexpr (Width > 1) {
    add(1, Width - 1, 0, -1);
    add(0, Width - 1, 0, 1);
  }
  add(Width - 1, 1, 0, 1);
  EDDYLINE_UNROLL
  for (int face = 2; face < 2 * activeAxes<Shape>; ++face)
    add(0, Width, face / 2, face % 2 * 2 - 1);
  return sums;
}

/// Samples at one place, as around a polar axis, are tied more closely than any others around them.
template <class View>
EDDYLINE_HD double inverseSquareDistance(const View& view, const Vector<double>* positions, Slot a,
                                         Slot b) {
  const auto distance = [&](Slot from, Slot to) {
    return norm(positions[view.numberOf(from)] - positions[view.numberOf(to)]);
  };
  double longest = 0;
  for (int end = 0; end < 2; ++end)
    forEachNeighbour(view, end == 0 ? a : b, [&](Slot next, int, double) {
      longest = view.exists(next) ? larger(longest, distance(end == 0 ? a : b, next)) : longest;
    });
  const double apart = distance(a, b) > 1e-6 * longest ? distance(a, b)
                       : longest > 0                   ? Scale<double>(longest).factor / 64
                                                       : 1;
  return 1 / (apart * apart);
}

/// Couplings are the area between two samples over their distance, which is exact for quadratics.
/// A curved grid has `positions`, and goes by those alone. With the samples' `volumes`, each
/// coupling is its edge's own volume over its squared length, and so is less at the domain's faces.
template <class Grid>
void discretise(Grid& grid, MappingView mapping, const Vector<double>* positions,
                const double* volumes) {
  using View = typename Grid::View;
  forEachSample(grid, [=] EDDYLINE_LAMBDA(const View& view, Slot slot) {
    const MappedLattice& lattice = mapping.latticeOf(view.topology.keys[slot.block]);
    const Index3 at = view.sample(slot);
    for (int axis = 0; axis < activeAxes<typename Grid::Shape>; ++axis) {
      const Slot next = beside(view, slot, axis, 1);
      if (!view.exists(next) || (view.isPadding(slot) && view.isPadding(next)))
        continue;
      if (positions != nullptr) {
        view[slot][Coupling{}][axis] =
            inverseSquareDistance(view, positions, slot, next) *
            (volumes != nullptr ? volumes[view.numberOf(slot)] + volumes[view.numberOf(next)] : 1);
        continue;
      }
      // Only ratios matter, and each lattice's are to be near 1.
      double coupling = mapping.conductance(lattice, axis, at) *
                        dot(lattice.dual[axis], lattice.dual[axis]) /
                        dot(lattice.dual[0], lattice.dual[0]) /
                        (mapping.coordinate(lattice, axis, at[axis] + 1) -
                         mapping.coordinate(lattice, axis, at[axis]));
      for (int other = 0; other < 3; ++other)
        coupling *= other == axis        ? 1
                    : volumes == nullptr ? mapping.width(lattice, other, at[other])
                    : mapping.hasMetric() && other == lattice.metricAxis
                        ? mapping.width(lattice, other, at[other]) *
                              mapping.partInside(lattice, other, at[other])
                        : mapping.share(lattice, other, at[other]);
      view[slot][Coupling{}][axis] = coupling;
    }
  });
  forEachSample(grid, [] EDDYLINE_LAMBDA(const View& view, Slot slot) {
    double sum = 0;
    forEachNeighbour(view, slot, [&](Slot, int, double coupling) { sum += coupling; });
    view[slot][Diagonal{}] = sum > 0 ? sum : 1; // A sample that is all alone stays 0.
  });
}

} // namespace eddyline::laplace
