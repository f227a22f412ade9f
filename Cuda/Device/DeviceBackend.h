#pragma once

#include "Transfer/Backend.h"

namespace eddyline {

/// The GPU for one of the `nodeRanks` ranks on this node. They take the node's GPUs in turn, and
/// those on one GPU share its free memory equally. Throws a DeviceError if none can be used.
std::unique_ptr<Backend> openDeviceBackend(int nodeRank, int nodeRanks);

} // namespace eddyline
