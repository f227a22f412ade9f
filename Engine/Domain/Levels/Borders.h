// The samples that stencils read beyond the border of a level, and where their values come from.
//
//     coarse   |   c   |   c   |   r   |   r   |       c, f: the caller's samples
//     fine             | p | p | f | f | f | f |       r: restricted from the finer level
//                                                      p: prolonged from the coarser level
//
// The caller's samples near the borders are copied into a pool. Restriction then goes from the
// finest level to the coarsest, and prolongation back. The borrowed samples that this makes are one
// more patch of their level, so no stencil knows of levels, and no pass reads another level's
// blocks.
#pragma once

#include "Domain/Levels/Tower.h"
#include "Domain/PatchStore.h"
#include "Grid/BlockGrid.h"
#include "Platform/HostMemory.h"

namespace eddyline {

/// What one rank needs for one tower. It does not depend on values, and so is kept for later runs.
struct BorderPlan {
  /// A box of a patch that has samples of the pool, and the shift into the level's cycle.
  struct Source {
    PatchPart part;
    Index3 shift;
  };

  /// All sets but `borrowed` lie in the level's cycle. Entries are places in the pool of all
  /// levels.
  struct Level {
    Listing pool; ///< Without entries: its samples follow each other from `first` on.
    int first;
    Listing restricted, parents; ///< `parents` are those of the next level's prolonged samples.
    Listing prolonged, borrowed;
    Extent3 bounds; ///< The box around `borrowed`.
    /// For each tile of `pool` and then the end, its first entry in `sourcesOfTiles`.
    std::vector<int> firstSource, sourcesOfTiles;
  };

  std::vector<Level> levels;
  std::vector<Source> sources;
  int samples = 0; ///< The size of the pool.

  /// Plans to borrow the samples within `reach` of this rank's patches.
  BorderPlan(const Tower& tower, const std::vector<Lattice>& lattices, const PatchStore& store,
             Index3 reach, int threads);
};

/// The pool of one tower in one run.
struct Borders {
  const Tower& tower;
  const std::vector<Lattice>& lattices;
  std::shared_ptr<const BorderPlan> plan;
  std::vector<Patch> sources; ///< For each of the plan's, in the indices of its level.
  FieldType tuple;            ///< A tuple of the pool has the components of all inputs.
  /// Whether a sample that cannot be borrowed becomes a gap, unless it lies in a solid.
  bool marksGaps;
  HostMemory values, states;
  bool isFilled = false; ///< Whether `values` and `states` are set. A GPU may have its own.

  /// `fetched` has a patch for each of the plan's sources, and is not empty.
  Borders(const Tower& ofTower, const std::vector<Lattice>& all,
          std::shared_ptr<const BorderPlan> ofPlan, std::vector<Patch> fetched, FieldType ofTuples,
          bool withGaps);

  /// The borrowed samples of a level, in its indices.
  Patch patchOf(std::size_t level) const;
};

} // namespace eddyline
