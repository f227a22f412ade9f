#pragma once

#include "Plan/Pass.h"

namespace eddyline {

/// What the pipeline queues at one time. Each stage trails the one before it by its reach.
struct Step {
  RunRange load;
  std::vector<RunRange> stages; ///< The last one's runs are stored too.
};

/// Steps of about `stepBlocks` blocks that take a whole pass through the job's program.
std::vector<Step> schedule(const Job& job, const Pass& pass, bool loaded, int stepBlocks);

} // namespace eddyline
