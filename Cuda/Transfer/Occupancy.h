// Which blocks hold valid samples, and the results of the samples that are left out.
#pragma once

#include "Transfer/BlockSet.h"
#include "Transfer/Job.h"

namespace eddyline {

struct Occupancy {
  BlockSet used; ///< Blocks with a valid sample.
  BlockSet all;  ///< Those, and the empty blocks in which a program keeps values between stages.

  Occupancy(BlockSet usedBlocks, const PatchSet& input, Index3 spread);
};

/// Reads a block only up to its first valid sample, so dense data costs almost nothing.
BlockSet findUsedBlocks(const PatchSet& input, int threads);

/// Gives the fill value to the results of all samples outside the `used` blocks.
void fillUnusedBlocks(const Job& job, const BlockSet& used);

/// Gives the fill value to unflagged invalid samples that got the result of a valid copy.
void fillShadowedSamples(const Job& job);

} // namespace eddyline
