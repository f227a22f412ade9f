// Closes surfaces between nested lattices.
//
// Each corner of a cell has a cube, whose own corners are the centres of the finest cells around
// it. Where those are of one lattice, the Contourer has that cube. Elsewhere a coarse cell stands
// at several of its corners. Marching cubes needs no change for that: some triangles just vanish.
//
// Where the samples are points, each takes the part of its level's cells that is nearest to it.
// Those parts stand for the cells above, on a lattice twice as fine, and the stitches lie in the
// faces.
#pragma once

#include "Run/Mesh/Contourer.h"

namespace eddyline {

/// This rank's stitches on one grid.
class Stitches {
public:
  using Edge = std::array<Index3, 2>; ///< The cells below and above a point.

  /// What the corners of one block's cells give.
  struct Seam {
    double isovalue;
    std::vector<Edge> edges;
    std::vector<int> corners;
  };

  Stitches(const ContourSetup& setup, const GridInput& grid, int threads)
      : setup_(setup), grid_(grid), threads_(threads) {}

  /// Adds the stitches of one isovalue, given the rim blocks of this rank and of all ranks.
  void find(double isovalue, const std::vector<RimBlock>& mine, const std::vector<RimBlock>& all);

  SurfaceCounts counts() const;
  /// Sorted, and each once.
  std::vector<Index3> cells() const;

  /// Writes after the first `before` of a mesh. `records` describe the sorted `cells`, in any
  /// order.
  void write(const Mesh& mesh, SurfaceCounts before, const std::vector<Index3>& cells,
             const std::vector<double>& records) const;

private:
  const ContourSetup& setup_;
  const GridInput& grid_;
  int threads_;
  std::vector<Seam> seams_;
};

std::vector<Index3> sortedOnce(std::vector<Index3> cells);

} // namespace eddyline
