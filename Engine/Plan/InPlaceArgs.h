#pragma once

#include "Plan/StageArgs.h"

namespace eddyline {

/// What a sweep in place finds. Device code adds to it atomically.
struct InPlaceCounts {
  unsigned long long invalid = 0;
  /// Not 0 if it met what only the blocks deal with: possible fill values, or degenerate samples.
  unsigned gaveUp = 0;
};

/// One patch without a mask, whose arrays and results are all on a GPU. Loading and storing its
/// blocks would move three times the bytes that a stencil needs, so a stage may do without them.
struct InPlaceArgs {
  const DeviceContext& context;
  const Patch& patch;
  Index3 period;           ///< In samples, along the grid's axes; 0 where it does not wrap.
  const std::byte* tables; ///< The program's, on the host.
  double fill;
  InPlaceCounts* counts; ///< On the GPU.
  /// Tuples, as the patch's index numbers them. Those without data are not wanted.
  FieldRef outputs[StageArgs::maxOutputs] = {};
};

} // namespace eddyline
