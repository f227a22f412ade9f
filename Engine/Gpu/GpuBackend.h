#pragma once

#include "Plan/Backend.h"

namespace eddyline {

/// The GPU for one of the `nodeRanks` ranks on this node. They take the node's GPUs in turn, and
/// those on one GPU share its free memory equally. Throws a DeviceError if none can be used.
std::unique_ptr<Backend> openGpuBackend(int nodeRank, int nodeRanks);

} // namespace eddyline
