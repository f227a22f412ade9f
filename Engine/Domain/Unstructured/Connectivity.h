// Which points and cells of a mesh are one, and which are neighbours.
#pragma once

#include "Domain/Unstructured/GraphOptions.h"
#include "Domain/Unstructured/Measure.h"

namespace eddyline {

/// Adds `more` to `sum`, turned to point the same way.
inline void addAligned(Vector<double>& sum, const Vector<double>& more) {
  sum = sum + more * (dot(sum, more) < 0 ? -1.0 : 1.0);
}

class Connectivity {
public:
  const CellMesh mesh; ///< Its corners refer only to the points that stand for their twins.
  const int dimension;
  HostArray<int> pointTwins; ///< The point that stands for each one, which is often itself.
  Lists around;              ///< The cells at each point.
  HostArray<Measure> measures;
  HostArray<Vector<double>> directions; ///< For each cell that is no volume, its directionOf().
  /// The cell that stands for each one. For a cell with one dimension less, it is the one behind
  /// it. It is -1 for any other.
  HostArray<int> cellTwins;

  /// Changes the mesh's corners.
  Connectivity(CellMesh ofMesh, GraphOptions options, int threads);

  bool isCell(std::int64_t cell) const { return cellTwins[cell] == cell; }
  /// Whether a cell is a face of a boundary patch.
  bool isBoundary(std::int64_t cell) const {
    return mesh.heads[cell].origin.isLesser && cellTwins[cell] >= 0;
  }

  /// How a cell ends where it has no neighbours.
  struct Openings {
    int pairs;           ///< How many pairs of such sides lie opposite each other.
    Vector<double> area; ///< The normal of one of those, times its area.
  };
  struct Share {
    double size;
    Vector<double> direction;
  };
  /// Adds the cells and boundary faces beside a cell.
  Openings addNeighboursOfCell(int cell, std::vector<int>& found) const;
  /// Adds the points at the other ends of a point's edges, and returns its share of the cells
  /// around it. Those give each of their corners an equal one.
  Share addNeighboursOfPoint(int point, std::vector<int>& found) const;

private:
  void weld(bool joins, int threads);
  bool hasPoint(int cell, int point) const;
  /// Calls `visit(other)` for each cell but `cell` that has all of the points.
  template <class F>
  void forEachCellBeside(int cell, const Polygon& points, F visit) const;
  bool standsBefore(int cell, int other) const;
  int findTwin(int cell) const;
  void findTwins(int threads);
  int findCellBehind(int face) const;
  /// Adds what lies beyond one side of a cell, and returns whether there is anything.
  bool addNeighboursAt(int cell, const Polygon& side, std::vector<int>& found) const;
  void sortLongCells(int threads);
  /// Calls `visit(place)` for each place among a cell's corners that has the point.
  template <class F>
  void forEachPlaceOf(int point, int cell, F visit) const;

  /// For each cell of many corners, such as a streamline, their places in the order of their
  /// points.
  Lists placesByPoint_;
};

} // namespace eddyline
