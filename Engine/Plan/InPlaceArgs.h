#pragma once

#include "Plan/StageArgs.h"

namespace eddyline {

struct LoadCounts;

/// One patch without a mask, whose arrays and results are all on a GPU. Loading and storing its
/// blocks would move three times the bytes that a stencil needs, so a stage may do without them.
struct InPlaceArgs {
  const DeviceContext& context;
  const Patch& patch;
  Index3 period;           ///< In samples, along the grid's axes; 0 where it does not wrap.
  const std::byte* tables; ///< The program's, on the host.
  double fill;
  LoadCounts* counts; ///< On the GPU. It starts with all samples counted as valid.
  /// Tuples, as the patch's index numbers them. Those without data are not wanted.
  FieldRef outputs[StageArgs::maxOutputs] = {};
};

} // namespace eddyline
