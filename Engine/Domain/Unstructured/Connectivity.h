// Which points and cells of a mesh are one, and which are neighbours.
#pragma once

#include "Domain/Unstructured/Measure.h"

namespace eddyline {

class Connectivity {
public:
  const CellMesh mesh; ///< Its corners refer only to the points that stand for their twins.
  const int dimension;
  HostArray<int> pointTwins; ///< The point that stands for each one, which is often itself.
  Lists around;              ///< The cells at each point.
  HostArray<Measure> measures;
  /// The cell that stands for each one. For a cell with one dimension less, it is the one behind
  /// it. It is -1 for any other.
  HostArray<int> cellTwins;

  /// Changes the mesh's corners. Unless it `joins`, parts have no points in common.
  Connectivity(CellMesh ofMesh, int ofDimension, bool joins, int threads);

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
  /// Adds the cells and boundary faces beside a cell.
  Openings addNeighboursOfCell(int cell, std::vector<int>& found) const;
  void addNeighboursOfPoint(int point, std::vector<int>& found) const;

private:
  void weld(bool joins, int threads);
  bool hasPoint(int cell, int point) const;
  /// Calls `visit(other)` for each cell but `cell` that has all of the points.
  template <class F>
  void forEachCellBeside(int cell, const Polygon& points, F visit) const;
  bool standsBefore(int cell, int other) const;
  int findTwin(int cell) const;
  int findCellBehind(int face) const;
  /// Adds what lies beyond one side of a cell, and returns whether there is anything.
  bool addNeighboursAt(int cell, const Polygon& side, std::vector<int>& found) const;
};

} // namespace eddyline
