// The points and cells of several meshes in one list each, while their neighbours are being found.
#pragma once

#include "Domain/MeshArrays.h"
#include "Domain/Unstructured/Cell.h"

#include <string>

namespace eddyline {

class Communicator;

/// A tuple of one of a rank's meshes, which are numbered as its parts.
struct TupleRef {
  int part, tuple;
};

/// Where a point or a cell comes from.
struct Origin {
  TupleRef at;
  int rank : 29;
  bool isLesser : 1; ///< Whether its part has only cells of fewer dimensions than other parts.
  bool isGhost : 1;

  /// Of points or cells that coincide, the earliest with the lowest standing stands for all.
  int standing() const { return (isLesser ? 2 : 0) + (isGhost ? 1 : 0); }
};

/// Points and cells are in the order of their ranks, parts and tuples. So all ranks that have some
/// of them go through those in the same order, and round alike.
struct CellMesh {
  struct Point {
    Vector<double> position;
    float tolerance; ///< How far away a point may be that is the same; 0 if no edge ends here.
    Origin origin;
  };
  struct Head {
    CellKind kind;
    Origin origin;
  };

  HostArray<Point> points;
  HostArray<Head> heads;
  Lists corners;

  Cell cell(std::int64_t number) const { return {heads[number].kind, corners[number]}; }
  /// Calls `visit(point)` for the corners of a cell that comes a little later, if there is one. The
  /// points of cells lie anywhere, so loops over cells prefetch.
  template <class F>
  __attribute__((always_inline)) void forEachLaterPoint(std::int64_t cell, int ahead,
                                                        F visit) const {
    if (cell + ahead < heads.size())
      for (const int corner : corners[cell + ahead])
        visit(pointOf(corner));
  }
  /// For each point, its cells in their order. Some spare ones may be read past the end of any
  /// list.
  Lists cellsAround(int threads) const;
  static constexpr int spareCells = 8;
};

/// Joins this rank's meshes, the greatest of whose `dimension` on any rank is given. Throws if a
/// cell is not as its type says, or has a point that the mesh lacks. For `pointData`, hidden cells
/// are left out.
CellMesh readCells(const std::vector<MeshArrays>& parts, int dimension, bool pointData, int rank,
                   int threads);

/// Sets the tolerances of the points. Throws if a cell has a point whose position is not finite.
void findTolerances(const CellMesh& mesh, int threads);

/// Collective. Adds the cells of other ranks that are up to so many `rings` away. A cell is in the
/// next ring if it shares a point with one before.
CellMesh withSurroundings(Communicator& ranks, const CellMesh& own, int rings, int threads);

} // namespace eddyline
