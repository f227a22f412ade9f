#pragma once

#include "Comm/Communicator.h"
#include "Plan/Job.h"

namespace eddyline {

/// What one run did.
struct Report {
  JobReport work;
  std::int64_t haloBytes = 0; ///< Received from other ranks.
  double denseBlocks = 0; ///< What the boxes around the lattices would take. Every rank knows it.
  double milliseconds = 0;
  bool usedGpu = false;
  bool usedCpu = false;
  std::vector<std::string> devices;
  std::string whyNoGpu; ///< If the CPU was used although a GPU was welcome.
  std::vector<std::string> warnings;

  /// "GPU", "CPU" or "mixed".
  std::string backend() const { return !usedGpu ? "CPU" : usedCpu ? "mixed" : "GPU"; }

  /// Collective. The report over all ranks: maxima of passes and time, and otherwise sums.
  Report overAllRanks(Communicator& ranks) const;
};

} // namespace eddyline
