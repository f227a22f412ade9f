// A V-cycle on sparse grids, to precondition conjugate gradients.
//
// A coarse sample stands for up to two fine ones along each axis, and its couplings are sums of
// theirs. So every level has a 7-point stencil, whatever the shape of the region. Padding counts as
// 0 here, which keeps the cycle within one rank.
#pragma once

#include "Grid/Insert.h"
#include "Grid/Select.h"
#include "Solve/BlockEquations.h"

namespace eddyline::laplace {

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

  /// Sums the residuals of a fine block into the sources of its part of a coarse one.
  EDDYLINE_HD void passDown(int block, BlockEquations<View>& equations) const {
    if (parents[block] == noBlock)
      return;
    equations.load(fine, block, true, true);
    equations.findResiduals();
    double* const sums = partOfParent(block, Source{});
    const Index3 shifts =
        Index3::generate([&](int axis) { return lowestBit(Shape::edge(axis)) - doubled[axis]; });
    Team::forEachInTurn(1 << (shifts[0] + shifts[1] + shifts[2]), [&](int i) {
      const Index3 at{{i & ((1 << shifts[0]) - 1), i >> shifts[0] & ((1 << shifts[1]) - 1),
                       i >> (shifts[0] + shifts[1])}};
      const double* const first =
          equations.sources + Shape::offsetOf(at * (doubled + Index3::filled(1)));
      double sum = 0;
      EDDYLINE_UNROLL
      for (int corner = 0; corner < 8; ++corner)
        if (const Index3 by{{corner & 1, corner >> 1 & 1, corner >> 2}};
            by[0] <= doubled[0] && by[1] <= doubled[1] && by[2] <= doubled[2])
          sum += first[Shape::offsetOf(by)];
      sums[Shape::offsetOf(at)] = sum;
    });
  }

  /// Adds the coarse level's guess to that of a fine block.
  template <int Width>
  EDDYLINE_HD void passUp(int block) const {
    if (parents[block] == noBlock)
      return;
    const double* __restrict__ const from = partOfParent(block, Guess{});
    double* __restrict__ const to = planesOf(fine, Guess{}).plane(block);
    Team::forEachInTurn(Shape::size / Width, [&](int run) {
      const int first = run * Width;
      const std::uint32_t bits = unknownsOfRun<Width>(fine, {block, first});
      const double* const row = from + Shape::offsetOf(halved(Shape::local(first)));
      for (int x = 0; x < Width; ++x)
        to[first + x] += (bits >> x & 1) != 0 ? row[x >> doubled[0]] : 0;
    });
  }

  /// The value of the coarse sample that has a fine block's first.
  template <class F>
  EDDYLINE_HD double* partOfParent(int block, F field) const {
    return &planesOf(coarse, field)(
        {parents[block], Shape::offsetOf(halved(Shape::sampleAt(fine.topology.keys[block], 0)))});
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
  }

  /// False if the unknowns are so scattered that few have another as a neighbour.
  bool hasLevels() const { return !coarser_.empty(); }

  /// Sets a level's Guess from its Source. It is linear and symmetric.
  void cycle(std::size_t depth = 0) const {
    const Grid& grid = level(depth);
    relax(grid, Way::down);
    if (depth < coarser_.size()) {
      const Refinement<View> link = refinement(depth);
      const Context& context = grid.context();
      context.template forEachTeam<BlockEquations<View>>(
          grid.blocks(), [=] EDDYLINE_LAMBDA(std::int64_t block, BlockEquations<View> & equations) {
            withVectors([&] { link.passDown(static_cast<int>(block), equations); });
          });
      cycle(depth + 1);
      context.template forEachTeam<char>(
          grid.blocks(), [=] EDDYLINE_LAMBDA(std::int64_t block, char&) {
            link.template passUp<runWidth<Context, Shape>>(static_cast<int>(block));
          });
    }
    relax(grid, Way::up);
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
              link.fine.isWritable(beside(link.fine, child, axis, 1)))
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
};

} // namespace eddyline::laplace
