// Gauss-Seidel sweeps that stay within a team's memory, so that a level is read once for several.
#pragma once

#include "Grid/Team.h"
#include "Platform/Vectorised.h"
#include "Solve/Level.h"

namespace eddyline::laplace {

/// The equations of one block, with the guesses of the blocks around it held fixed.
/// What those add is in the sources, and the couplings to them are 0 here.
template <class View>
struct BlockEquations {
  using Shape = typename View::Shape;
  static constexpr int axes = activeAxes<Shape>, size = Shape::size;
  static constexpr int faceSize = size / Shape::edge(0), margin = Shape::stride(axes - 1);

  /// Zeros lie on both sides of the guesses, so that no sample has to test for the block's ends.
  /// The couplings follow.
  double line[margin + size + margin + axes * size];
  double sources[size], diagonals[size]; ///< The diagonal is 0 where there is nothing to solve for.
  double pulls[2 * axes][faceSize];      ///< What load() reads beyond each face.

  EDDYLINE_HD double& guess(int i) { return line[margin + i]; }
  EDDYLINE_HD double& coupling(int axis, int i) { return line[2 * margin + (1 + axis) * size + i]; }

  /// The flags say whether the block's own guesses, and those around it, count or are taken as 0.
  EDDYLINE_HD void load(const View& view, int block, bool own, bool around) {
    const auto ties = planesOf(view, Coupling{}), all = planesOf(view, Guess{});
    const auto star = BlockStar<Shape>::around(view.topology, block);
    copy<margin>(line, nullptr);
    copy<margin>(&guess(size), nullptr);
    copy<size>(&guess(0), own ? all.plane(block) : nullptr);
    copy<axes * size>(&coupling(0, 0), ties.plane(block));
    copy<size>(sources, planesOf(view, Source{}).plane(block));
    copy<size>(diagonals, planesOf(view, Diagonal{}).plane(block));
    // A GPU waits for memory once, if it reads all faces before it adds any.
    forEachOnFaces(
        [&](int axis, int i, int low, int high) {
          const Slot below{star.lower[axis], high}, above{star.upper[axis], low};
          pulls[2 * axis][i] =
              around && below.block != noBlock ? ties(below, axis) * all(below) : 0;
          pulls[2 * axis + 1][i] = around && above.block != noBlock ? all(above) : 0;
        },
        [] {});
    Team::wait();
    Team::forEachInTurn(Shape::maskWords, [&](int word) {
      for (std::uint32_t bits = view.padded.of(block)[word]; bits != 0; bits &= bits - 1)
        diagonals[32 * word + lowestBit(bits)] = 0;
    });
    forEachOnFaces(
        [&](int axis, int i, int low, int high) {
          sources[low] += pulls[2 * axis][i];
          sources[high] += pulls[2 * axis + 1][i] * coupling(axis, high);
          coupling(axis, high) = 0;
        },
        [] { Team::wait(); });
  }

  /// Gauss-Seidel, on the samples of each colour of a checkerboard in turn. It leaves the diagonals
  /// inverted.
  EDDYLINE_HD void sweep(int firstColour, int colours) {
    // Without a rim, a coarse sample may hold a whole connected part, and then has no couplings.
    Team::forEachInTurn(size,
                        [&](int i) { diagonals[i] = diagonals[i] > 0 ? 1 / diagonals[i] : 0; });
    Team::wait();
    for (int colour = firstColour; colour < firstColour + colours; ++colour) {
      const auto isOfColour = [&](int i) {
        return ((i + Shape::local(i, 1) + Shape::local(i, 2) + colour) & 1) == 0;
      };
#ifdef __CUDA_ARCH__
      Team::forEachInTurn(size / 2, [&](int pair) {
        if (const int i = 2 * pair + (isOfColour(2 * pair) ? 0 : 1); diagonals[i] > 0)
          guess(i) = pullOn(i) * diagonals[i];
      });
      Team::wait();
#else // Vector instructions do both colours in less time than picking one takes.
      double next[size];
      for (int i = 0; i < size; ++i) {
        const double relaxed = pullOn(i) * diagonals[i], old = guess(i);
        next[i] = isOfColour(i) & (diagonals[i] > 0) ? relaxed : old;
      }
      copy<size>(&guess(0), next);
#endif
    }
  }

  /// The residuals take the place of the sources.
  EDDYLINE_HD void findResiduals() {
    Team::forEachInTurn(size, [&](int i) {
      const double residual = pullOn(i) - diagonals[i] * guess(i);
      sources[i] = diagonals[i] > 0 ? residual : 0;
    });
    Team::wait();
  }

  EDDYLINE_HD void store(const View& view, int block) {
    copy<size>(planesOf(view, Guess{}).plane(block), &guess(0));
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

  /// Calls `visit(axis, i, low, high)` for the samples that lie opposite on each pair of faces, and
  /// `done()` after each pair.
  template <class F, class G>
  EDDYLINE_HD static void forEachOnFaces(F visit, G done) {
    EDDYLINE_UNROLL
    for (int axis = 0; axis < axes; ++axis) {
      const int stride = Shape::stride(axis), across = stride * (Shape::edge(axis) - 1);
      Team::forEach<faceSize>([&](int first, int lane) {
        const int i = first + lane, low = i % stride + i / stride * (across + stride);
        visit(axis, i, low, low + across);
      });
      done();
    }
  }

  /// Past a face either the coupling or the guess is 0.
  EDDYLINE_HD double pullOn(int i) {
    double sum = sources[i];
    EDDYLINE_UNROLL
    for (int axis = 0; axis < axes; ++axis) {
      const int stride = Shape::stride(axis);
      int above = i + stride, below = i - stride;
#ifdef __CUDA_ARCH__ // Another thread may be writing the guess past a face.
      above = Shape::local(i, axis) + 1 < Shape::edge(axis) ? above : i;
      below = Shape::local(i, axis) > 0 || below < 0 ? below : i;
#endif
      sum += coupling(axis, i) * guess(above) + coupling(axis, i - stride) * guess(below);
    }
    return sum;
  }
};

/// Calls `work()`, on the CPU with its widest vectors.
EDDYLINE_EITHER_SIDE
template <class F>
EDDYLINE_HD void withVectors(F work) {
#ifdef __CUDACC__
  work();
#else
  vectorised(work);
#endif
}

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
          withVectors([&] {
            equations.load(view, block, isUp != 0, isUp + turn > 0);
            equations.sweep(isUp, 2 * sweeps);
            equations.store(view, block);
          });
        });
}

} // namespace eddyline::laplace
