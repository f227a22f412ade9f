// How the ranks on one machine share its cores and GPUs.
#pragma once

#include "Comm/Communicator.h"
#include "Grid/Threads.h"

namespace eddyline {

/// Tells GPUs apart, whatever number a process knows them by.
using GpuUuid = std::array<char, 16>;

struct GpuShare {
  int device = 0;  ///< The GPU's number among those that this process sees.
  int sharers = 1; ///< How many ranks use that GPU.
};

/// Each rank in turn takes the least used of the GPUs that it sees.
GpuShare shareGpus(const std::vector<std::vector<GpuUuid>>& seenByRank, int rank);

/// This rank's share of the machine that it runs on.
class NodeShare {
public:
  std::string host;
  int threads = 1; ///< The cores that this rank may use, divided by the ranks that share them.

  /// Collective. Compares the ranks' host names and cores.
  explicit NodeShare(Communicator& all);

private:
  AllCores unbound_;
};

} // namespace eddyline
