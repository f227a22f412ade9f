#pragma once

#include "Plan/Pass.h"

namespace eddyline {

/// What the GPU's pipeline queues at one time. Each stage trails the one before it by its reach.
struct Round {
  StripRange load;
  std::vector<StripRange> stages;

  /// The strips that are complete after this round, and so can be stored.
  StripRange finished() const { return stages.empty() ? load : stages.back(); }
};

/// Plans the rounds, of about `roundBlocks` blocks each, that take a whole pass through the
/// program. If the input is `loaded` already, the rounds load nothing.
std::vector<Round> schedule(const Program& program, const Pass& pass, bool loaded, int roundBlocks);

} // namespace eddyline
