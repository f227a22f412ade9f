#pragma once

#include "Run/Run.h"

namespace eddyline {

/// Replaces gaps by the solution of Laplace's equation. The CPU copies the valid samples and finds
/// the gaps, so only their blocks and rim go to the back end that solves.
struct FillGaps {
  int maximumDistance = 0; ///< In samples, as the largest offset along an axis; 0 for no limit.
  double tolerance = 1e-5; ///< The error allowed, over the range of a component's valid values.
  std::string name = "Filled";

  /// Collective. The results are the values, and then "Was Filled".
  void apply(Run& run, const ReceiveResult& receive) const;
};

} // namespace eddyline
