#pragma once

#include "Plan/StageArgs.h"

namespace eddyline {

/// What a sweep in place finds. Device code adds to it atomically.
struct InPlaceCounts {
  unsigned long long invalid = 0;
  /// Not 0 if the sweep needs blocks after all: it met possible fill values or degenerate samples.
  unsigned gaveUp = 0;
};

/// One patch without a mask, whose arrays and results are all on a GPU. Loading and storing its
/// blocks would move three times the bytes that a stencil needs, so a stage may do without them.
struct InPlaceArgs {
  const DeviceContext& context;
  const Patch& patch;
  Index3 period;           ///< Samples along each grid axis; 0 where the grid does not wrap.
  const std::byte* tables; ///< The program's tables, on the host.
  double fill;
  InPlaceCounts* counts; ///< Where the sweep adds its counts, in the GPU's memory.
  /// The result arrays, with tuples in the order of Patch::index. An unwanted output has no data.
  FieldRef outputs[StageArgs::maxOutputs] = {};
};

} // namespace eddyline
