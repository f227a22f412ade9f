#pragma once

#include "Domain/CoordinateSystem.h"

#include <functional>

namespace eddyline {

/// How much of the geometry matters to an operator. An operator that computes with the coordinates
/// themselves does so in double, since a float may not tell neighbours apart.
enum class Needs { indices, positions, lengths, coordinates };

struct DomainOptions {
  Index3 periodic{};
  bool periodicEndsCoincide = false;
  bool joinPatches = true;
  CoordinateSystem coordinates;
  Needs needs = Needs::lengths;
  bool forSurface = false;
  /// Collective. Whether lattices that nest are levels also where they overlap.
  std::function<bool()> hasLevels = [] { return false; };
  bool isStaggered = false; ///< Whether input 0 lies on faces, which levels do not share.
  /// Whether input 0 is a momentum, and the last input the density to divide it by.
  bool hasDensity = false;
  /// A bit for each component of a staggered velocity that is given on both faces of each cell.
  /// Input 0 has the lower faces of all components, and then the upper faces of these.
  unsigned bothFaces = 0;
};

} // namespace eddyline
