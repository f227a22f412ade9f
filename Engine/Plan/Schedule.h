#pragma once

#include "Plan/Pass.h"

namespace eddyline {

/// What the GPU's pipeline queues at one time. Each stage trails the one before it by its reach.
struct Step {
  StripRange load;
  std::vector<StripRange> stages;

  /// The strips that are complete after this step, and so can be stored.
  StripRange finished() const { return stages.empty() ? load : stages.back(); }
};

/// Steps of about `stepBlocks` blocks that take a whole pass through the program. If the input is
/// `loaded` already, they load nothing.
std::vector<Step> schedule(const Program& program, const Pass& pass, bool loaded, int stepBlocks);

} // namespace eddyline
