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
  std::vector<std::string> quantities; ///< The surface carries these.

  bool insideIsBelow() const { return criterion == "Lambda2" || criterion == "Okubo-Weiss"; }
  /// Gamma1 and Gamma2 count by their magnitude, since their sign is only the sense of rotation.
  bool isGamma() const { return criterion == "Gamma1" || criterion == "Gamma2"; }
  /// Whether the criterion has a bound(). Divergence and the like take any sign within a vortex.
  bool hasBound() const {
    return criterion != "Divergence" && criterion != "Third Invariant" && criterion != "Helicity" &&
           criterion != "Normalized Helicity";
  }
  /// The criterion's value at which a vortex begins. No automatic isovalue goes beyond it.
  double bound() const { return criterion == "Omega" ? 0.5 : criterion == "Gamma2" ? M_2_PI : 0; }
  /// The isovalue where there are no samples to find one from.
  double givenValue() const {
    return mode != Mode::value ? bound() : isGamma() ? std::abs(isovalue) : isovalue;
  }

  /// Collective. Gives `work` the fields and the isovalue, within Run::attempt().
  void withIsovalue(Run& run, const SurfaceOptions& options,
                    const std::function<void(Extraction&, double isovalue)>& work) const;

  /// Collective.
  Surface extract(Run& run, const SurfaceOptions& options) const;
};

} // namespace eddyline
