// Which blocks hold valid samples, and the results of the samples that are left out.
#pragma once

#include "Plan/BlockSet.h"
#include "Plan/Job.h"

namespace eddyline {

struct Occupancy {
  BlockSet used; ///< Blocks with a valid sample.
  BlockSet all;  ///< Those, and the empty blocks in which a program keeps values between stages.

  Occupancy(BlockSet usedBlocks, const PatchSet& input, Index3 spread);
};

/// The blocks with a sample whose state lacks the bit `unusable`. It reads a block only up to the
/// first, so dense data costs almost nothing.
BlockSet findUsedBlocks(const PatchSet& input, int threads, State unusable = invalidState);

/// Gives the fill value to the results of all samples outside the `used` blocks, and of unflagged
/// unusable samples that got the result of a valid copy.
void fillInvalidSamples(const Job& job, const BlockSet& used, LoadCounts loaded);

} // namespace eddyline
