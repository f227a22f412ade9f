#pragma once

#include "Run/Run.h"

namespace eddyline {

/// An output with a grid of its own. All ranks know its place, and rank 0 has its values.
struct ResultGrid {
  enum Kind { image, rectilinear, curvilinear };

  Kind kind = rectilinear;
  Leaf place = {}; ///< The geometry, without arrays. It has no points if the input has none.
  std::vector<Vector<double>> points = {}; ///< The positions, if the grid is curvilinear.
  std::vector<ResultArray> arrays = {};    ///< The values at the points, x fastest.
  std::string activeScalars = {};          ///< The name of the array to show first, if any.
  /// What the coordinates are, unless they are the input's positions along that same axis.
  std::array<std::string, 3> axisNames = {};

  bool isInSpace() const { return axisNames[0].empty(); }

  /// The position of a point, unless the grid is an image.
  Vector<double> position(std::int64_t point) const {
    if (kind == curvilinear)
      return points[point];
    const Index3 at = place.points.point(point);
    return {
        {place.coordinates[0][at[0]], place.coordinates[1][at[1]], place.coordinates[2][at[2]]}};
  }
};

} // namespace eddyline
