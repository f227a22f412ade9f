#pragma once

#include "Run/Run.h"

namespace eddyline {

/// Replaces gaps by the solution of Laplace's equation. One program finds the gaps and their rim.
/// Only those blocks are solved on. A second program merges the solution with the valid samples.
struct FillGaps {
  int maximumDistance = 0; ///< In samples, as the largest offset along an axis; 0 for no limit.
  double tolerance = 1e-5; ///< The error allowed, over the range of a component's valid values.
  bool detectsOutliers = false;
  double outlierThreshold = 2;
  double outlierNoise = -1; ///< With -1, the noise is found from the data.
  std::string name = "Filled";

  /// Collective. The results are the values, "Was Filled", and perhaps "Outlier".
  void apply(Run& run) const;
};

} // namespace eddyline
