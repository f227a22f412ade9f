#pragma once

#include "Operators/Derivatives/Differentiate.h"
#include "Settings/Criterion.h"

namespace eddyline {

/// What is inside a vortex: a scalar quantity of the velocity, and its value at the vortex's edge.
class Criterion {
public:
  /// The order of the fields that write() gives a sink.
  enum Field { scalar, velocity, firstQuantity };

  /// `derivatives` has no outputs yet. The `quantities` are computed along with the criterion.
  Criterion(const CriterionSettings& settings, const Velocity& flow,
            const Differentiate& derivatives, const std::vector<std::string>& quantities);

  /// Whether vortices are where the scalar is below the isovalue, and not above.
  bool insideIsBelow() const { return is("Lambda2") || is("Okubo-Weiss"); }

  std::string whyLattice() const { return derivatives_.whyLattice(velocity_); }

  /// The isovalue that is reported if the input has no samples.
  double givenIsovalue() const;

  /// Collective, within Run::attempt().
  Programs write(Run& run, const SinkNeeds& needs) const;
  /// Collective. The isovalue that is given, or that the scalar of those programs has by its mode.
  double isovalue(Run& run, Programs& programs) const;

private:
  bool is(const char* name) const { return settings_.criterion == name; }
  /// Gamma1 and Gamma2 count by their magnitude, since their sign is only the sense of rotation.
  bool isGamma() const { return is("Gamma1") || is("Gamma2"); }
  /// The scalar's value at which a vortex begins. Divergence and the like take any sign within one.
  std::optional<double> bound() const;

  CriterionSettings settings_;
  Velocity velocity_;
  Differentiate derivatives_;
  std::vector<int> outputs_; ///< For each of the quantities, its number among the derivatives'.
};

} // namespace eddyline
