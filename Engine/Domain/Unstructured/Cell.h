// A cell of any linear type, as the polygons that it is made of.
#pragma once

#include "Platform/HostArray.h"

namespace eddyline {

/// The corners of `polygons` and of a `polyhedron` are those of one polygon after another, and the
/// last of each is stored as its complement. The other kinds have their corners in VTK's order.
enum class CellKind : std::uint8_t {
  none,
  line,
  polygons,
  tetrahedron,
  pyramid,
  wedge,
  hexahedron,
  polyhedron
};

EDDYLINE_HD int dimensionOf(CellKind kind) {
  return smaller(static_cast<int>(kind), 3);
}

/// The point that a corner refers to.
EDDYLINE_HD int pointOf(int corner) {
  return corner < 0 ? ~corner : corner;
}

/// The same corner for another point.
EDDYLINE_HD int withPoint(int corner, int point) {
  return corner < 0 ? ~point : point;
}

/// Points in their order around a polygon. The first comes again as number `size`.
struct Polygon {
  const int* corners;
  int size;
  const char* order = nullptr; ///< A digit for each point's place in `corners`, unless in turn.

  EDDYLINE_HD int operator[](int i) const {
    i = i < size ? i : 0;
    return pointOf(corners[order != nullptr ? order[i] - '0' : i]);
  }
};

struct Cell {
  CellKind kind;
  Row<const int> corners;

  /// Calls `visit(polygon)` for each face of a volume, or each part of a sheet or a line. Faces run
  /// the same way, which seen from outside is anticlockwise unless the cell is inverted.
  EDDYLINE_EITHER_SIDE
  template <class F>
  EDDYLINE_HD void forEachPolygon(F visit) const {
    const char* order = kind == CellKind::hexahedron    ? "0473 1265 0154 3762 0321 4567 "
                        : kind == CellKind::tetrahedron ? "013 123 203 021 "
                        : kind == CellKind::wedge       ? "012 354 0341 1452 2530 "
                        : kind == CellKind::pyramid     ? "0321 014 124 234 304 "
                                                        : nullptr;
    for (int first = 0, size = 0; order != nullptr ? *order != 0 : first < corners.size();) {
      if (order != nullptr) {
        size = order[3] == ' ' ? 3 : 4;
      } else if (kind == CellKind::line) {
        size = 2;
      } else {
        for (size = 1; corners[first + size - 1] >= 0;)
          ++size;
      }
      visit(Polygon{&corners[first], size, order});
      if (order != nullptr)
        order += size + 1;
      else
        first += kind == CellKind::line && first + 2 < corners.size() ? 1 : size;
    }
  }

  /// Calls `visit(a, b)` for each edge, and perhaps again from its other end.
  template <class F>
  void forEachEdge(F visit) const {
    forEachPolygon([&](const Polygon& polygon) {
      for (int i = 0; i < polygon.size; ++i)
        visit(polygon[i], polygon[i + 1]);
    });
  }

  /// Calls `visit(polygon)` for what the cell may share with a neighbour: a volume's faces, a
  /// sheet's edges, or a line's ends.
  template <class F>
  void forEachSide(F visit) const {
    if (kind == CellKind::line) {
      visit(Polygon{corners.first, 1});
      visit(Polygon{corners.last - 1, 1});
    } else if (kind == CellKind::polygons) {
      forEachEdge([&](int a, int b) {
        const int ends[] = {a, b};
        visit(Polygon{ends, 2});
      });
    } else {
      forEachPolygon(visit);
    }
  }
};

} // namespace eddyline
