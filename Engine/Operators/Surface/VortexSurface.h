#pragma once

#include "Operators/Derivatives/DerivativeRule.h"
#include "Operators/Surface/Extraction.h"

namespace eddyline {

/// The isosurface of a vortex criterion.
struct VortexSurface {
  enum class Mode { volumeFraction, value, standardDeviations };

  DerivativeRule rule;
  std::string criterion = "Q Criterion";
  Mode mode = Mode::volumeFraction;
  double volumeFraction = 0.05;
  double isovalue = 0;
  double standardDeviations = 1;
  std::vector<std::string> quantities;

  /// Collective.
  Surface extract(Run& run, const SurfaceOptions& options) const;
};

} // namespace eddyline
