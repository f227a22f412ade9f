#pragma once

#include "Comm/Communicator.h"

namespace eddyline {

/// This rank's share of the machine that it runs on.
struct NodeShare {
  std::string host;
  int rank = 0; ///< Among the ranks on this machine.
  int ranks = 0;
  int threads = 1; ///< All cores that it may use, divided among the ranks that may use them too.

  /// Collective.
  explicit NodeShare(Communicator& all);
};

} // namespace eddyline
