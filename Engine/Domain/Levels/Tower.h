// Lattices that are the levels of one flow, so that stencils read from one into the next.
#pragma once

#include "Domain/Lattice.h"
#include "Domain/Options.h"

namespace eddyline {

/// The samples that repeat along the periodic axes of a level.
struct Cycle {
  Index3 start{}, period{}; ///< The period is 0 along axes that do not wrap.

  EDDYLINE_HD Index3 wrap(Index3 at) const {
    return Index3::generate([&](int axis) {
      const int from = at[axis] - start[axis];
      return period[axis] == 0 || (from >= 0 && from < period[axis])
                 ? at[axis]
                 : start[axis] + floorMod(from, period[axis]);
    });
  }

  /// The samples of one period. The box has no bounds along the axes that do not wrap.
  Extent3 box() const;
  /// The shifts that take some of `samples` into box().
  std::vector<Index3> shiftsOf(const Extent3& samples) const;
};

struct Tower {
  struct Level {
    int lattice;
    Nesting toCoarser; ///< To the level before. Two thin parts of one level have the ratio 1.
    Cycle cycle = {};
  };
  std::vector<Level> levels; ///< Two or more, the coarsest first.
  bool cells;

  /// Takes a box of one level to the samples of a coarser one in which it lies.
  Extent3 coarsen(Extent3 box, std::size_t from, std::size_t to) const {
    for (; from > to; --from)
      box = levels[from].toCoarser(box);
    return box;
  }

  /// The first child of a sample of one level on a finer one is its index times `scale`, plus
  /// `offset`.
  struct Refinement {
    Vector<double> scale{{1, 1, 1}}, offset{};
  };
  Refinement refinement(std::size_t from, std::size_t to) const;

  /// A level's lattice, grown to the box around all levels. There is none if that box is past the
  /// limit of a lattice, or if the level is stretched and does not reach as far.
  std::optional<Lattice> hull(const std::vector<Lattice>& lattices, std::size_t level) const;
};

/// Which lattices may be levels of each other, if they nest.
enum class Kinship {
  sameLeaf, ///< Only the levels of one mesh.
  touching, ///< Also lattices that touch, and overlap in nothing but ghosts.
  all
};

/// Also sets Lattice::spans, for the levels that are one sample thick where their tower is not.
std::vector<Tower> findTowers(std::vector<Lattice>& lattices,
                              const std::vector<PatchGeometry>& patches, Kinship kinship);

/// Sets the levels' cycles, after wrapLattices().
void wrapTower(Tower& tower, const std::vector<Lattice>& lattices, const DomainOptions& options);

} // namespace eddyline
