// Which blocks hold valid samples, and the results of the samples that are left out.
#pragma once

#include "Plan/BlockSet.h"
#include "Plan/Job.h"

namespace eddyline {

struct Occupancy {
  BlockSet used; ///< Blocks with a sample that the program can use.
  BlockSet all;  ///< The used blocks, and the empty ones through which stages pass values on.

  Occupancy(BlockSet usedBlocks, const Program& program);
};

/// Finds the used blocks. Each is read only up to its first usable sample, so dense data is cheap.
BlockSet findUsedBlocks(const Program& program, int threads);

/// Real numbers get `fill`. Bytes are marks, and get 0. Labels are signed, and get -1.
void fillTuples(FieldType type, std::byte* tuples, std::int64_t count, double fill);

/// Gives the fill value to the results of all samples outside the `used` blocks, and of shadowed
/// samples: unusable ones that got the results of another patch's copy.
void fillInvalidSamples(const Job& job, const BlockSet& used, LoadCounts loaded);

} // namespace eddyline
