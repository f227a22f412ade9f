#pragma once

#include "Operators/Derivatives/DerivativeRule.h"
#include "Run/ResultGrid.h"

namespace eddyline {

/// The finite-time Lyapunov exponent of the velocity in input 0.
struct Ftle {
  DerivativeRule rule;
  double integrationTime = 1;
  bool frozen = false;
  double stepSize = 0; ///< 0 for half a sample at the highest speed.
  int refinement = 1;

  /// The grid of the starting points, without values.
  ResultGrid shape(const Domain& domain) const;

  /// Collective.
  ResultGrid apply(Run& run, const Steps& steps) const;
};

} // namespace eddyline
