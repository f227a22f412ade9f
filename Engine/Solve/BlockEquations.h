// Gauss-Seidel sweeps that stay within a team's memory, so that a level is read once for several.
#pragma once

#include "Grid/Team.h"
#include "Solve/Level.h"

namespace eddyline::laplace {

/// The equations of one block, with the guesses of the blocks around it held fixed.
/// What those add is in the sources, and the couplings to them are 0 here.
template <class View>
struct BlockEquations {
  using Shape = typename View::Shape;
  static constexpr int axes = activeAxes<Shape>, size = Shape::size;

  double couplings[axes * size], guesses[size];
  double sources[size], diagonals[size]; ///< The diagonal is 0 where there is nothing to solve for.

  /// The flags say whether the block's own guesses, and those around it, count or are taken as 0.
  EDDYLINE_HD void load(const View& view, int block, bool own, bool around) {
    const auto ties = planesOf(view, Coupling{}), all = planesOf(view, Guess{});
    copy<size>(guesses, own ? all.plane(block) : nullptr);
    copy<axes * size>(couplings, ties.plane(block));
    copy<size>(sources, planesOf(view, Source{}).plane(block));
    copy<size>(diagonals, planesOf(view, Diagonal{}).plane(block));
    Team::wait();
    Team::forEachInTurn(Shape::maskWords, [&](int word) {
      for (std::uint32_t bits = view.padded.of(block)[word]; bits != 0; bits &= bits - 1)
        diagonals[32 * word + lowestBit(bits)] = 0;
    });
    const auto star = BlockStar<Shape>::around(view.topology, block);
    EDDYLINE_UNROLL
    for (int axis = 0; axis < axes; ++axis) {
      const int stride = Shape::stride(axis), across = stride * (Shape::edge(axis) - 1);
      Team::forEachInTurn(size / Shape::edge(axis), [&](int i) {
        const int low = i % stride + i / stride * (across + stride), high = low + across;
        if (const Slot below{star.lower[axis], high}; around && below.block != noBlock)
          sources[low] += ties(below, axis) * all(below);
        if (const Slot above{star.upper[axis], low}; around && above.block != noBlock)
          sources[high] += couplings[axis * size + high] * all(above);
        couplings[axis * size + high] = 0;
      });
      Team::wait();
    }
  }

  /// Over the samples of one colour of a checkerboard.
  EDDYLINE_HD void sweep(int colour) {
    Team::forEachInTurn(size / 2, [&](int pair) {
      const int i =
          2 * pair + ((Shape::local(2 * pair, 1) + Shape::local(2 * pair, 2) + colour) & 1);
      // Without a rim, a coarse sample may hold a whole connected part, and then has no couplings.
      if (diagonals[i] > 0)
        guesses[i] = pullOn(i) / diagonals[i];
    });
    Team::wait();
  }

  /// They take the place of the sources.
  EDDYLINE_HD void findResiduals() {
    Team::forEachInTurn(size, [&](int i) {
      sources[i] = diagonals[i] > 0 ? pullOn(i) - diagonals[i] * guesses[i] : 0;
    });
    Team::wait();
  }

  EDDYLINE_HD void store(const View& view, int block) const {
    copy<size>(planesOf(view, Guess{}).plane(block), guesses);
  }

private:
  /// From null it copies zeros.
  template <int Count>
  EDDYLINE_HD static void copy(double* __restrict__ to, const double* __restrict__ from) {
    if (from != nullptr)
      Team::forEach<Count>([&](int first, int lane) { to[first + lane] = from[first + lane]; });
    else
      Team::forEach<Count>([&](int first, int lane) { to[first + lane] = 0; });
  }

  EDDYLINE_HD double pullOn(int i) const {
    double sum = sources[i];
    EDDYLINE_UNROLL
    for (int axis = 0; axis < axes; ++axis) {
      // Past a face the coupling is 0, and the sample stands in for its neighbour.
      const int stride = Shape::stride(axis), at = Shape::local(i, axis);
      const double* const ties = couplings + axis * size;
      sum += ties[i] * guesses[at + 1 < Shape::edge(axis) ? i + stride : i] +
             ties[(i - stride) & (size - 1)] * guesses[at > 0 ? i - stride : i];
    }
    return sum;
  }
};

/// On its way down a cycle starts from guesses of 0. The way up mirrors it.
enum class Way { down, up };

/// Sweeps the blocks of one colour of a checkerboard, and then those of the other.
template <class Grid>
void relax(const Grid& grid, Way way) {
  using Equations = BlockEquations<typename Grid::View>;
  constexpr int sweeps = 2;
  const typename Grid::View view = grid.view();
  const int isUp = way == Way::up ? 1 : 0;
  for (int turn = 0; turn < 2; ++turn)
    grid.context().template forEachTeam<Equations>(
        grid.blocks(), [=] EDDYLINE_LAMBDA(std::int64_t item, Equations & equations) {
          const auto block = static_cast<int>(item);
          const Index3 key = view.topology.keys[block];
          if (((key[0] + key[1] + key[2] + turn + isUp) & 1) != 0)
            return;
          equations.load(view, block, isUp != 0, isUp + turn > 0);
          for (int half = 0; half < 2 * sweeps; ++half)
            equations.sweep(half + isUp);
          equations.store(view, block);
        });
}

} // namespace eddyline::laplace
