#pragma once

#include "Operators/Derivatives/Differentiate.h"
#include "Operators/Surface/Extraction.h"

namespace eddyline {

/// What is inside a vortex, and the surface around that.
struct VortexSurface {
  enum class Mode { volumeFraction, value, standardDeviations };

  Differentiate derivatives; ///< Its settings, without any field.
  std::string criterion = "Q Criterion";
  Mode mode = Mode::volumeFraction;
  double volumeFraction = 0.05;
  double isovalue = 0;
  double standardDeviations = 1;
  std::vector<std::string> quantities; ///< Their fields follow that of the criterion.

  bool insideIsBelow() const { return criterion == "Lambda2" || criterion == "Okubo-Weiss"; }

  /// Collective. Gives `work` the fields and the isovalue, within Run::attempt().
  void withIsovalue(Run& run, const SurfaceOptions& options,
                    const std::function<void(Extraction&, double isovalue)>& work) const;

  /// Collective.
  Surface extract(Run& run, const SurfaceOptions& options) const;
};

} // namespace eddyline
