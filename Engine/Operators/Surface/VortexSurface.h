#pragma once

#include "Run/Run.h"
#include "Operators/Surface/Contourer.h"

namespace eddyline {

/// This rank's part. Where it has no points, it still has each array.
struct Surface {
  /// Corners, and where each cell's start among them, both as 32-bit integers.
  struct Cells {
    ResultArray corners, offsets;
  };

  double isovalue = 0;
  /// Positions, then normals if wanted, then the velocity and the quantities. Empty if no rank has
  /// samples.
  std::vector<ResultArray> pointArrays;
  Cells triangles, lines;
};

/// The isosurface of a vortex criterion.
struct VortexSurface {
  DerivativeRule rule;
  std::string criterion = "Q Criterion";
  /// The share of the valid volume to enclose. Without, `isovalue` is used.
  std::optional<double> volumeFraction = 0.05;
  double isovalue = 0;
  std::vector<std::string> quantities;
  bool normals = true;
  bool finestOnly = false; ///< Whether lattices are levels, of which a finer one hides a coarser.
  CaseTable cubes{}, squares{};

  /// Collective.
  Surface extract(Run& run) const;
};

} // namespace eddyline
