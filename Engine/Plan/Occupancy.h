// Which blocks hold valid samples, and the results of the samples that are left out.
#pragma once

#include "Plan/BlockSet.h"
#include "Plan/Job.h"

namespace eddyline {

struct Occupancy {
  BlockSet used; ///< Blocks with a sample that the program can use.
  BlockSet all;  ///< Those, and the empty blocks through which its stages pass values on.

  Occupancy(BlockSet usedBlocks, const Program& program);
};

/// It reads a block only up to the first usable sample, so dense data costs almost nothing.
BlockSet findUsedBlocks(const Program& program, int threads);

/// Without reading any sample.
BlockSet allBlocks(const GridInput& grid);

/// Gives the fill value to the results of all samples outside the `used` blocks, and of
/// LoadCounts' shadowed samples.
void fillInvalidSamples(const Job& job, const BlockSet& used, LoadCounts loaded);

} // namespace eddyline
