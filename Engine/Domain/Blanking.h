#pragma once

#include "Comm/Communicator.h"
#include "Domain/Leaf.h"

namespace eddyline {

/// Brings a leaf's `otherFlags` to its samples: a cell that touches a hidden point is hidden, and a
/// point notes a hidden cell. If any is hidden, `patch` gets new flags, which the result owns.
Bytes blank(const Leaf& leaf, Patch& patch, int threads);

/// Clears hiddenCellState for the duplicate ghosts among `cells`, which another patch decides on.
void unblankGhostCells(const Leaf& leaf, const Extent3& cells, Bytes& flags);

} // namespace eddyline
