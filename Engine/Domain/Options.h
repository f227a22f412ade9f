#pragma once

#include "Domain/CoordinateSystem.h"
#include "Domain/Unstructured/GraphOptions.h"

#include <array>
#include <functional>

namespace eddyline {

/// How much of the geometry matters to an operator. An operator that computes with the coordinates
/// themselves does so in double, since a float may not tell neighbours apart.
enum class Needs { indices, positions, lengths, coordinates };

/// The message for a part of a run that takes no mesh unless that is a lattice.
inline std::string needsLattice(const std::string& what, const char* cure) {
  return what + " needs a lattice: a grid, or a mesh of boxes that line up. " + cure;
}

/// Where the velocity is 0.
struct WallOptions {
  bool atMasks = false;       ///< Whether on the border of masked, hidden and absent samples.
  int distance = -1;          ///< The input that holds a signed distance, if any does.
  std::array<int, 6> faces{}; ///< 1 for each face of the domain that is a wall: x low, x high, ...

  bool any() const { return atMasks || faces != std::array<int, 6>{}; }
};

struct DomainOptions {
  Index3 periodic{};
  bool periodicEndsCoincide = false;
  bool joinPatches = true;
  CoordinateSystem coordinates;
  Needs needs = Needs::lengths;
  bool forSurface = false;
  WallOptions walls;
  /// Where the faces between the points of a stretched grid lie, if the user says so.
  std::array<std::vector<double>, 3> faces;
  /// Collective. Whether lattices that nest are levels also where they overlap.
  std::function<bool()> hasLevels = [] { return false; };
  FindGraph graph = {}; ///< Set on all ranks if some leaves are meshes that are no lattices.
  std::string whyNoSlopes =
      {};                   ///< Unless it is empty, why that graph's values have no derivatives.
  bool isStaggered = false; ///< Whether input 0 lies on faces, which levels do not share.
  /// Whether input 0 is a momentum, and the last input the density to divide it by.
  bool hasDensity = false;
  /// A bit for each component of a staggered velocity that is given on both faces of each cell.
  /// Input 0 has the lower faces of all components, and then the upper faces of these.
  unsigned bothFaces = 0;
};

} // namespace eddyline
