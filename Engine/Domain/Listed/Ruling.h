// The planes between which the boxes of a mesh lie.
#pragma once

#include "Comm/Communicator.h"
#include "Domain/Listed/CellBoxes.h"

#include <optional>

namespace eddyline {

/// A sample of one level of a mesh.
struct LevelIndex {
  int level;
  Index3 at;
};

/// Planes along each axis, numbered from 0, and the intervals that a cell of each level spans.
struct Ruling {
  Index3 flat{};
  Vector<double> origin{}, unit{{1, 1, 1}};     ///< Plane 0, and the distance between even planes.
  std::array<std::vector<double>, 3> planes{};  ///< Empty if the planes are even.
  std::vector<Index3> spans{Index3::filled(1)}; ///< The coarsest level first.
  Vector<double> rounding{}; ///< How far the mesh's coordinates may have been rounded.
  double tolerance = 0;      ///< How far else they may be off, as a share of a cell's width.

  bool isEven() const { return planes[0].empty(); }
  double plane(int axis, int number) const {
    return isEven() ? origin[axis] + number * unit[axis] : planes[axis][number];
  }

  Index3 nearestPlanes(const Vector<double>& point) const;
  /// Whether a point lies on those planes, as nearly as the corner of a cell may.
  bool hasPlanesAt(const Vector<double>& point) const;
  std::optional<LevelIndex> cellAt(const Box& box) const;
};

/// A mesh of this rank with its boxes.
struct BoxedMesh {
  const MeshArrays* arrays;
  const CellBoxes* boxes;
};

/// Collective. The ruling in which the boxes of all meshes of all ranks are cells. They have the
/// same `flat` axes and lie within `bounds`. If there is no such ruling, `refusal` gets the reason.
std::optional<Ruling> findRuling(Communicator& ranks, const std::vector<BoxedMesh>& meshes,
                                 Index3 flat, const Box& bounds, int threads, std::string& refusal);

} // namespace eddyline
