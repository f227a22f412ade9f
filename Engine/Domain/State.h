#pragma once

#include "Index/Portable.h"

namespace eddyline {

/// Bits of a sample's state. An invalid sample is a wall if it is hidden or masked, and else a gap.
/// Where patches overlap, each holds a copy of the sample, and the one with the lowest state wins:
/// unflagged before duplicate, and then valid before gap before wall.
enum State : std::uint8_t {
  invalidState = 1,
  wallState = 2,
  duplicateState = 4,
  borrowedState = 12,   ///< The value comes from another level. Sinks do not see the sample.
  absentState = 15,     ///< No patch has the sample. These are all the bits that decide who wins.
  hiddenCellState = 16, ///< The cell of which this point is the lowest corner is hidden.
  unsetState = 32       ///< A bit that no sample has.
};

/// Whether a copy's `state` has the bit `unusable`, and the copy is no duplicate ghost.
EDDYLINE_HD bool isUnflaggedAnd(State unusable, int state) {
  return (state & (unusable | duplicateState)) == unusable;
}

} // namespace eddyline
