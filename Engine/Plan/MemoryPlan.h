#pragma once

#include "Plan/Pass.h"

namespace eddyline {

/// How a job uses a budget of device memory.
struct MemoryPlan {
  std::size_t blockBytes; ///< All that one block needs: fields, scratch, topology and masks.
  std::size_t fixedBytes;
  std::size_t stagingBytes;
  int roundBlocks;
  PassPlan passes;

  /// Throws if the smallest pass does not fit: an Error if the budget is the user's MemoryLimit,
  /// else a DeviceError, so that the run goes on with the CPU. `slots` rounds overlap in time.
  /// `listedBytes` of the budget go to the arrays of meshes, which are on the device whole.
  MemoryPlan(const Program& program, const Occupancy& occupancy, std::size_t budget, bool isLimit,
             int slots, std::size_t listedBytes = 0);

  int stripLength() const { return std::clamp(roundBlocks / 4, 1, 128); }
  std::size_t gridBytes() const { return passes.mostBlocks * blockBytes + fixedBytes; }
};

} // namespace eddyline
