// The sink that makes a surface of polygons and lines which an operator has found one by one.
#pragma once

#include "Run/Mesh/Extraction.h"

namespace eddyline {

struct PolygonCorner {
  std::uint64_t key; ///< Corners with the same key become one point.
  Vector<double> position;
};

struct LoosePolygons {
  std::int64_t count;
  std::function<int(std::int64_t polygon)> sizeOf; ///< 2 for a line.
  const PolygonCorner* corners;                    ///< Those of one polygon after another.
  std::vector<FieldSpec> arrays;                   ///< Of floats or doubles.
  /// Gives all components of all of those arrays.
  std::function<void(std::int64_t polygon, double* values)> valuesOf;
};

/// The arrays of the surface are where the caller's are.
Surface joinPolygons(Run& run, const LoosePolygons& polygons);

} // namespace eddyline
