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

/// For a kind of fixed shape, a word for each face with the places of its corners. Null otherwise.
EDDYLINE_HD const char* facesOf(CellKind kind) {
  return kind == CellKind::hexahedron    ? "0473 1265 0154 3762 0321 4567 "
         : kind == CellKind::tetrahedron ? "013 123 203 021 "
         : kind == CellKind::wedge       ? "012 354 0341 1452 2530 "
         : kind == CellKind::pyramid     ? "0321 014 124 234 304 "
                                         : nullptr;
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
    const char* order = facesOf(kind);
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

  /// Calls `visit(point)` for the other end of each edge at a place among the corners.
  template <class F>
  void forEachBeside(int place, F visit) const {
    const char* const ends = kind == CellKind::hexahedron    ? "134025136027057146257346"
                             : kind == CellKind::tetrahedron ? "123023013012"
                             : kind == CellKind::wedge       ? "123024015045135234"
                             : kind == CellKind::pyramid     ? "134024134024012"
                                                             : nullptr;
    if (ends != nullptr) {
      for (int i = 0; i < 3; ++i)
        visit(corners[ends[3 * place + i] - '0']);
      if (kind == CellKind::pyramid && place == 4) // Its tip has a fourth edge.
        visit(corners[3]);
    } else if (kind == CellKind::line) {
      for (const int other : {place - 1, place + 1})
        if (other >= 0 && other < corners.size())
          visit(corners[other]);
    } else {
      const auto isFirst = [&](int i) { return i == 0 || corners[i - 1] < 0; };
      int next = corners[place] < 0 ? place : place + 1,
          before = isFirst(place) ? place : place - 1;
      while (corners[place] < 0 && !isFirst(next))
        --next;
      while (isFirst(place) && corners[before] >= 0)
        ++before;
      visit(pointOf(corners[next]));
      visit(pointOf(corners[before]));
    }
  }

  /// Calls `work(cell, count)`. For the usual shapes, the compiler knows the cell's kind, and
  /// `count` is its number of corners as a type. For the others that is 0.
  template <class F>
  __attribute__((flatten)) void withShape(F work) const {
    if (kind == CellKind::hexahedron)
      work(Cell{CellKind::hexahedron, {corners.first, corners.first + 8}},
           std::integral_constant<int, 8>{});
    else if (kind == CellKind::tetrahedron)
      work(Cell{CellKind::tetrahedron, {corners.first, corners.first + 4}},
           std::integral_constant<int, 4>{});
    else
      work(*this, std::integral_constant<int, 0>{});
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
    } else if (kind == CellKind::hexahedron) {
      forEachFaceOfSize<4>(visit);
    } else if (kind == CellKind::tetrahedron) {
      forEachFaceOfSize<3>(visit);
    } else {
      forEachPolygon(visit);
    }
  }

private:
  /// As forEachPolygon(), but the compiler knows the size.
  template <int Size, class F>
  void forEachFaceOfSize(F visit) const {
    for (const char* face = facesOf(kind); *face != 0; face += Size + 1) {
      int points[Size];
      for (int i = 0; i < Size; ++i)
        points[i] = corners[face[i] - '0'];
      visit(Polygon{points, Size});
    }
  }
};

} // namespace eddyline
