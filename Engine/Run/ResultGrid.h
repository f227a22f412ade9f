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
};

} // namespace eddyline
