#pragma once

#include "Domain/Patch.h"
#include "Platform/Tensor.h"

#include <array>

namespace eddyline {

struct ListedMesh;

/// One image, rectilinear or curvilinear grid, or one mesh, as the caller has it.
struct Leaf {
  Extent3 points{};   ///< Indices of its points, also when the samples are cells.
  bool cells = false; ///< Whether the samples sit at cell centres.

  Vector<double> origin{}; ///< An image's point 0, which need not be in `points`.
  Vector<double> spacing{{1, 1, 1}};
  /// Row a is the direction of axis a.
  Tensor<double> axes{{{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}};
  /// A rectilinear grid's point coordinates, in place of origin, spacing and axes; else empty.
  std::array<std::vector<double>, 3> coordinates;
  /// A curvilinear grid's points, in place of origin, spacing and axes: three components in all.
  std::vector<ArrayRef> positions;
  /// A mesh's levels, in place of all the geometry above. `points` is then a row with a sample for
  /// each of its tuples.
  std::shared_ptr<const ListedMesh> mesh;
  bool isOnGlobe = false; ///< Whether the data says that x and y are longitudes and latitudes.

  /// Unless it is -1, the leaf is a stack of planes along this axis. They all lie where the first
  /// does, and no stencil reads from one to another.
  int stackAxis = -1;

  std::vector<int> path; ///< Child numbers from the root of the caller's tree down to the leaf.

  /// The leaf's `values`, `selectors` and `flags`, with their settings. The engine sets the rest.
  Patch arrays;
  /// A flag byte for each point if the samples are cells, and else for each cell; or null.
  const std::uint8_t* otherFlags = nullptr;
  std::uint8_t otherHiddenFlag = 0, otherDuplicateFlag = 0; ///< Bits of `otherFlags`.

  Extent3 samples() const { return cells ? points.cells() : points; }
};

/// The axis of a vector's component on a grid of that size. Two components leave out the last flat
/// axis, or in a volume z.
inline int axisOfComponent(int component, int components, Index3 size) {
  const int leftOut = size[2] == 1 ? 2 : size[1] == 1 ? 1 : size[0] == 1 ? 0 : 2;
  return components == 2 && component >= leftOut ? component + 1 : component;
}

} // namespace eddyline
