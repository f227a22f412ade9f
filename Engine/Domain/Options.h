#pragma once

#include "Domain/CoordinateSystem.h"

namespace eddyline {

/// How much of the geometry matters to an operator.
enum class Needs { indices, positions, lengths };

struct DomainOptions {
  Index3 periodic{};
  bool periodicEndsCoincide = false;
  bool joinPatches = true;
  CoordinateSystem coordinates;
  Needs needs = Needs::lengths;
  bool forSurface = false;
};

} // namespace eddyline
