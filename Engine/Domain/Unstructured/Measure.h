// Centroids and sizes. Faces are cut into triangles about their mean point, and a volume into
// pyramids on those.
#pragma once

#include "Domain/Unstructured/CellMesh.h"

namespace eddyline {

struct Measure {
  Vector<double> centroid;
  /// The volume, area or length. An inverted volume has a negative one, and a flat cell 0.
  double size;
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

/// A sheet's normal times its area, or the way from a line's start to its end.
inline Vector<double> directionOf(const CellMesh& mesh, const Cell& cell) {
  Vector<double> sum{};
  cell.forEachPolygon([&](const Polygon& part) {
    sum = sum + (cell.kind == CellKind::line
                     ? mesh.points[part[1]].position - mesh.points[part[0]].position
                     : areaOf(mesh, part));
  });
  return sum;
}

/// The sums over the parts of a cell, about the mean of its corners.
struct PartsOfCell {
  double size = 0;
  Vector<double> moment{};

  void add(double more, const Vector<double>& centroid) {
    size += more;
    moment = moment + centroid * more;
  }

  /// `at(i)` is the way to a face's corner. The first comes again as number `count`.
  template <class F>
  void addPyramid(int count, F at) {
    Vector<double> middle{};
    for (int i = 0; i < count; ++i)
      middle = middle + at(i);
    middle = middle * (1.0 / count);
    double sum = 0;
    Vector<double> sums{};
    for (int i = 0; i < count; ++i) {
      const double sixfold = dot(cross(middle, at(i)), at(i + 1));
      sum += sixfold;
      sums = sums + (at(i) + at(i + 1)) * sixfold;
    }
    size += sum * (1.0 / 6);
    moment = moment + (sums + middle * sum) * (1.0 / 24);
  }

  /// The same for four corners, with the sums over the triangles worked out.
  void addPyramid(const Vector<double>& a, const Vector<double>& b, const Vector<double>& c,
                  const Vector<double>& d) {
    const Vector<double> sum = (a + c) + (b + d), warp = cross(sum, (a + c) - (b + d));
    const Vector<double> p = a - c, q = b - d;
    const double volume = dot(sum, cross(p, q)) * (1.0 / 24);
    size += volume;
    moment = moment + sum * (volume * (3.0 / 16)) + p * (dot(warp, q) * (1.0 / 384)) +
             q * (dot(warp, p) * (1.0 / 384));
  }
};

inline PartsOfCell partsOf(const CellMesh& mesh, const Cell& cell, const Vector<double>& mean) {
  const auto wayTo = [&](int point) { return mesh.points[point].position - mean; };
  PartsOfCell parts;
  if (cell.kind == CellKind::tetrahedron) {
    const auto edge = [&](int i) { return wayTo(cell.corners[i]) - wayTo(cell.corners[0]); };
    parts.size = dot(cross(edge(1), edge(2)), edge(3)) / 6;
  } else if (cell.kind == CellKind::hexahedron) { // As any volume, but several times as fast.
    EDDYLINE_UNROLL
    for (int face = 0; face < 6; ++face) {
      const auto at = [&](int i) {
        return wayTo(cell.corners[facesOf(cell.kind)[5 * face + i] - '0']);
      };
      parts.addPyramid(at(0), at(1), at(2), at(3));
    }
  } else {
    cell.forEachPolygon([&](const Polygon& polygon) {
      if (cell.kind == CellKind::line)
        return parts.add(norm(wayTo(polygon[1]) - wayTo(polygon[0])), meanOf(mesh, polygon) - mean);
      if (cell.kind != CellKind::polygons)
        return parts.addPyramid(polygon.size, [&](int i) { return wayTo(polygon[i]); });
      const Vector<double> whole = areaOf(mesh, polygon);
      forEachTriangle(mesh, polygon, mean, [&](const auto& area, const auto& sum) {
        parts.add(dot(area, whole) < 0 ? -norm(area) : norm(area), sum * (1.0 / 3));
      });
    });
  }
  return parts;
}

inline Measure measure(const CellMesh& mesh, const Cell& cell) {
  if (cell.kind == CellKind::none)
    return {};
  const Vector<double> mean = meanOf(mesh, {cell.corners.first, cell.corners.size()});
  const auto [size, moment] = partsOf(mesh, cell, mean);
  double reach = 0, flat = 1e-13;
  for (const int corner : cell.corners)
    reach = largestMagnitude(mesh.points[pointOf(corner)].position - mean, reach);
  for (int axis = 0; axis < dimensionOf(cell.kind); ++axis)
    flat *= reach;
  if (!(std::abs(size) > flat))
    return {mean, 0};
  // The parts of a tangled cell may cancel, and put the centroid anywhere.
  const bool isWithin = largestMagnitude(moment) <= reach * std::abs(size);
  return {isWithin ? mean + moment * (1 / size) : mean, size};
}

} // namespace eddyline
