// Centroids and sizes. Faces are cut into triangles about their mean point, and a volume into
// pyramids on those.
#pragma once

#include "Domain/Unstructured/CellMesh.h"

namespace eddyline {

struct Measure {
  Vector<double> centroid;
  double size; ///< The volume, area or length. An inverted volume has a negative one.
  /// A sheet's normal times its area, or the way from a line's start to its end.
  Vector<double> direction;
  bool isFlat;
};

inline Vector<double> meanOf(const CellMesh& mesh, const Polygon& polygon) {
  const Vector<double> first = mesh.points[polygon[0]].position;
  Vector<double> sum{};
  for (int i = 1; i < polygon.size; ++i)
    sum = sum + (mesh.points[polygon[i]].position - first);
  return first + sum * (1.0 / polygon.size);
}

/// Calls `visit(area, sum)` for each of a polygon's triangles, with its normal times its area, and
/// the sum of the ways from `origin` to its corners.
template <class F>
void forEachTriangle(const CellMesh& mesh, const Polygon& polygon, const Vector<double>& origin,
                     F visit) {
  const Vector<double> middle = meanOf(mesh, polygon) - origin;
  Vector<double> a = mesh.points[polygon[0]].position - origin;
  for (int i = 1; i <= polygon.size; ++i) {
    const Vector<double> b = mesh.points[polygon[i]].position - origin;
    visit(cross(a - middle, b - middle) * 0.5, a + b + middle);
    a = b;
  }
}

/// A polygon's normal times its area.
inline Vector<double> areaOf(const CellMesh& mesh, const Polygon& polygon) {
  Vector<double> sum{};
  forEachTriangle(mesh, polygon, mesh.points[polygon[0]].position,
                  [&](const Vector<double>& area, const Vector<double>&) { sum = sum + area; });
  return sum;
}

__attribute__((flatten)) inline Measure measure(const CellMesh& mesh, const Cell& cell) {
  if (cell.kind == CellKind::none)
    return {};
  const Vector<double> mean = meanOf(mesh, {cell.corners.first, cell.corners.size()});
  Measure found{};
  Vector<double> moment{};
  const auto add = [&](double size, const Vector<double>& way) {
    found.size += size;
    moment = moment + way * size;
  };
  cell.forEachPolygon([&](const Polygon& polygon) {
    if (cell.kind == CellKind::line) {
      const Vector<double> way =
          mesh.points[polygon[1]].position - mesh.points[polygon[0]].position;
      found.direction = found.direction + way;
      add(norm(way), meanOf(mesh, polygon) - mean);
    } else if (cell.kind == CellKind::polygons) {
      const Vector<double> whole = areaOf(mesh, polygon);
      found.direction = found.direction + whole;
      forEachTriangle(mesh, polygon, mean, [&](const auto& area, const auto& sum) {
        add(dot(area, whole) < 0 ? -norm(area) : norm(area), sum * (1.0 / 3));
      });
    } else {
      forEachTriangle(mesh, polygon, mean, [&](const auto& area, const auto& sum) {
        add(dot(area, sum) / 9, sum * 0.25);
      });
    }
  });

  double reach = 0, flat = 1e-13;
  for (const int corner : cell.corners)
    reach = largestMagnitude(mesh.points[pointOf(corner)].position - mean, reach);
  for (int axis = 0; axis < dimensionOf(cell.kind); ++axis)
    flat *= reach;
  found.isFlat = !(std::abs(found.size) > flat);
  // The parts of a tangled cell may cancel, and put the centroid anywhere.
  const bool isWithin = !found.isFlat && largestMagnitude(moment) <= reach * std::abs(found.size);
  found.centroid = isWithin ? mean + moment * (1 / found.size) : mean;
  return found;
}

} // namespace eddyline
