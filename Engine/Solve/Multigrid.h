// A V-cycle on sparse grids, to precondition conjugate gradients.
//
// A coarse sample stands for up to two fine ones along each axis, and its couplings are sums of
// theirs. So every level has a 7-point stencil, whatever the shape of the region. Padding counts as
// 0 here, which keeps the cycle within one rank.
#pragma once

#include "Grid/Insert.h"
#include "Grid/Select.h"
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

/// Calls `visit(next, axis, coupling)` for the slots around one that have a block.
template <class View, class F>
EDDYLINE_HD void forEachNeighbour(const View& view, Slot slot, F visit) {
  const auto star = BlockStar<typename View::Shape>::around(view.topology, slot.block);
  EDDYLINE_UNROLL
  for (int face = 0; face < 2 * activeAxes<typename View::Shape>; ++face)
    if (const Slot next = star.step(slot.offset, face / 2, face % 2 * 2 - 1); next.block != noBlock)
      visit(next, face / 2, planesOf(view, Coupling{})(face % 2 == 0 ? next : slot, face / 2));
}

/// The neighbours' values, weighted by their couplings.
template <class View>
EDDYLINE_HD double pull(const View& view, Slot slot,
                        FieldView<typename View::Shape, double> values) {
  double sum = 0;
  forEachNeighbour(view, slot,
                   [&](Slot next, int, double coupling) { sum += coupling * values(next); });
  return sum;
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
      const Slot next = view.neighbour(slot, axis, 1);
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

/// The slots that a level solves for. Scattered unknowns are few among the samples of their blocks.
struct Unknowns {
  Buffer<int> all, byColour[2];
};

template <class Grid>
Unknowns unknownsOf(const Grid& grid) {
  using View = typename Grid::View;
  const View view = grid.view();
  Unknowns found{
      select<int>(
          grid.context(), view.slots(),
          [=] EDDYLINE_LAMBDA(std::int64_t i) { return view.isWritable(View::slotAt(i)); },
          [] EDDYLINE_LAMBDA(std::int64_t i) { return static_cast<int>(i); }),
      {}};
  const int* const all = found.all.data();
  for (int colour = 0; colour < 2; ++colour)
    found.byColour[colour] = select<int>(
        grid.context(), found.all.size(),
        [=] EDDYLINE_LAMBDA(std::int64_t i) {
          const Index3 at = Grid::Shape::local(View::slotAt(all[i]).offset);
          return (at[0] + at[1] + at[2]) % 2 == colour;
        },
        [=] EDDYLINE_LAMBDA(std::int64_t i) { return all[i]; });
  return found;
}

/// One Gauss-Seidel sweep over one colour.
template <class Grid>
void relax(const Grid& grid, const Buffer<int>& colour) {
  const typename Grid::View view = grid.view();
  const int* const slots = colour.data();
  grid.context().forEach(colour.size(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
    const Slot slot = view.slotAt(slots[i]);
    // Without a rim, a coarse sample may hold a whole connected part, and then has no couplings.
    if (const double diagonal = view[slot][Diagonal{}]; diagonal > 0)
      view[slot][Guess{}] =
          (view[slot][Source{}] + pull(view, slot, planesOf(view, Guess{}))) / diagonal;
  });
}

/// How a level lies on the next finer one.
template <class View>
struct Refinement {
  using Shape = typename View::Shape;

  View fine, coarse;
  Index3 doubled;      ///< 1 along the axes on which a coarse sample has two fine ones.
  const int* children; ///< Eight fine blocks for each coarse one.
  const int* parents;  ///< A coarse block for each fine one.

  EDDYLINE_HD Index3 halved(Index3 at) const {
    return Index3::generate([&](int axis) { return at[axis] >> doubled[axis]; });
  }

  /// Calls `visit(child, corner)` for each fine sample of a coarse one that is no padding.
  template <class F>
  EDDYLINE_HD void forEachChild(Slot slot, F visit) const {
    const Index3 first = Shape::local(slot.offset) * (doubled + Index3::filled(1));
    const Index3 part = Shape::keyOf(first);
    const int block = children[8 * std::int64_t{slot.block} + part[0] + 2 * part[1] + 4 * part[2]];
    for (int z = 0; z <= doubled[2]; ++z)
      for (int y = 0; y <= doubled[1]; ++y)
        for (int x = 0; x <= doubled[0]; ++x)
          if (const Slot child{block, Shape::offsetOf(first + Index3{{x, y, z}})};
              fine.isWritable(child))
            visit(child, Index3{{x, y, z}});
  }
};

template <class Context, class Shape>
class Multigrid {
public:
  using Grid = Level<Context, Shape>;
  using View = typename Grid::View;

  /// `finest` is discretised, and must outlive this.
  explicit Multigrid(const Grid& finest) : finest_(finest) {
    while (coarser_.size() < 40 && addLevel()) {
    }
    for (std::size_t depth = 0; depth <= coarser_.size(); ++depth)
      unknowns_.push_back(unknownsOf(level(depth)));
  }

  /// Of the finest level.
  const Buffer<int>& unknowns() const { return unknowns_[0].all; }

  /// Sets a level's Guess from its Source. It is linear and symmetric.
  void cycle(std::size_t depth = 0) const {
    const Grid& grid = level(depth);
    const View view = grid.view();
    const Unknowns& unknowns = unknowns_[depth];
    const int* const slots = unknowns.all.data();
    grid.context().forEach(unknowns.all.size(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
      planesOf(view, Guess{})(view.slotAt(slots[i])) = 0;
    });
    for (int sweep = 0; sweep < 2 * sweeps; ++sweep)
      relax(grid, unknowns.byColour[sweep % 2]);
    if (depth < coarser_.size()) {
      const Refinement<View> link = refinement(depth);
      forEachSample(level(depth + 1), [=] EDDYLINE_LAMBDA(const View& coarse, Slot slot) {
        double residual = 0;
        link.forEachChild(slot, [&](Slot child, Index3) {
          const auto sample = link.fine[child];
          residual += sample[Source{}] + pull(link.fine, child, planesOf(link.fine, Guess{})) -
                      sample[Diagonal{}] * sample[Guess{}];
        });
        coarse[slot][Source{}] = residual;
      });
      cycle(depth + 1);
      grid.context().forEach(unknowns.all.size(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
        const Slot slot = view.slotAt(slots[i]);
        view[slot][Guess{}] += link.coarse[Slot{
            link.parents[slot.block], Shape::offsetOf(link.halved(view.sample(slot)))}][Guess{}];
      });
    }
    for (int sweep = 2 * sweeps - 1; sweep >= 0; --sweep)
      relax(grid, unknowns.byColour[sweep % 2]);
  }

  // The rest is public only because nvcc allows lambdas in no other methods.

  /// Returns false if relaxing alone does well on the last level.
  bool addLevel() {
    const Grid& grid = level(coarser_.size());
    const View fine = grid.view();
    const Context context = grid.context();
    // The couplings among the unknowns along each axis, and then all couplings.
    using Sums = Values<double, 4>;
    const Sums sums = reduce(
        context, fine.slots(), Sums{},
        [] EDDYLINE_LAMBDA(const Sums& a, const Sums& b) {
          return Sums{{a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]}};
        },
        [=] EDDYLINE_LAMBDA(std::int64_t i) {
          Sums own{};
          if (fine.isWritable(fine.slotAt(i)))
            forEachNeighbour(fine, fine.slotAt(i), [&](Slot next, int axis, double coupling) {
              own[axis] += fine.isWritable(next) ? coupling : 0;
            });
          own[3] = fine.isWritable(fine.slotAt(i)) ? fine[fine.slotAt(i)][Diagonal{}] : 0;
          return own;
        });
    if (sums[0] + sums[1] + sums[2] <= (coarser_.empty() ? 0.1 : 0.02) * sums[3])
      return false;
    // Relaxing does not smooth along an axis whose couplings are weak, so that axis stays fine.
    const double strongest = std::max({sums[0], sums[1], sums[2]});
    const Index3 doubled =
        Index3::generate([&](int axis) { return sums[axis] > 0.3 * strongest ? 1 : 0; });

    Coarser next{Grid(context), doubled, {}, context.template allocate<int>(grid.blocks())};
    const Refinement<View> halving{fine, {}, doubled, nullptr, nullptr};
    const Buffer<Index3> buffer = select<Index3>(
        context, grid.blocks(),
        [=] EDDYLINE_LAMBDA(std::int64_t block) {
          return fine.existing.count(block) > fine.padded.count(block);
        },
        [=] EDDYLINE_LAMBDA(std::int64_t block) {
          return halving.halved(fine.topology.keys[block]);
        });
    next.grid.addBlocks(buffer.data(), buffer.size());
    next.children = context.template allocate<int>(std::size_t{8} * next.grid.blocks());
    coarser_.push_back(std::move(next));
    fillLevel(coarser_.size() - 1);
    return countSamples(coarser_.back().grid) > 8;
  }

  void fillLevel(std::size_t depth) {
    const Coarser& next = coarser_[depth];
    const Context& context = next.grid.context();
    const Refinement<View> link = refinement(depth);
    int* const children = next.children.data();
    int* const parents = next.parents.data();
    context.forEach(next.children.size(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
      const Index3 part{
          {static_cast<int>(i & 1), static_cast<int>(i >> 1 & 1), static_cast<int>(i >> 2 & 1)}};
      children[i] = link.fine.topology.find(
          link.coarse.topology.keys[i / 8] * (link.doubled + Index3::filled(1)) + part);
    });
    context.forEach(next.parents.size(), [=] EDDYLINE_LAMBDA(std::int64_t block) {
      parents[block] = link.coarse.topology.find(link.halved(link.fine.topology.keys[block]));
    });
    // Couplings along a coarsened axis are halved, since a coarse spacing is twice as long. Here
    // the diagonal gets only the couplings to padding; the sweep after this one adds the others.
    context.forEach(link.coarse.slots(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
      const Slot slot = View::slotAt(i);
      typename View::Values sums{};
      bool exists = false;
      link.forEachChild(slot, [&](Slot child, Index3 corner) {
        double sink = link.fine[child][Diagonal{}];
        forEachNeighbour(link.fine, child, [&](Slot next, int, double coupling) {
          sink -= link.fine.isWritable(next) ? coupling : 0;
        });
        sums[Diagonal{}] += sink > 1e-13 * link.fine[child][Diagonal{}] ? sinkShare * sink : 0;
        for (int axis = 0; axis < activeAxes<Shape>; ++axis)
          if (corner[axis] == link.doubled[axis] &&
              link.fine.isWritable(link.fine.neighbour(child, axis, 1)))
            sums[Coupling{}][axis] += link.fine[child][Coupling{}][axis] / (1 + link.doubled[axis]);
        exists = true;
      });
      link.coarse.values.at(slot.block, slot.offset) = sums;
      if (exists)
        atomic::setBits(link.coarse.existing.word(slot), bitOf(slot));
    });
    forEachSample(next.grid, [] EDDYLINE_LAMBDA(const View& view, Slot slot) {
      forEachNeighbour(view, slot,
                       [&](Slot, int, double coupling) { view[slot][Diagonal{}] += coupling; });
    });
  }

private:
  static constexpr int sweeps = 2;
  static constexpr double sinkShare = 0.6;

  struct Coarser {
    Grid grid;
    Index3 doubled;
    Buffer<int> children, parents;
  };

  const Grid& level(std::size_t depth) const {
    return depth == 0 ? finest_ : coarser_[depth - 1].grid;
  }

  Refinement<View> refinement(std::size_t depth) const {
    const Coarser& next = coarser_[depth];
    return {level(depth).view(), next.grid.view(), next.doubled, next.children.data(),
            next.parents.data()};
  }

  const Grid& finest_;
  std::vector<Coarser> coarser_;
  std::vector<Unknowns> unknowns_; ///< For each level.
};

} // namespace eddyline::laplace
