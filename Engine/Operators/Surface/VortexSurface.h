#pragma once

#include "Operators/Derivatives/DerivativeRule.h"
#include "Operators/Surface/Contourer.h"
#include "Run/Run.h"

namespace eddyline {

/// This rank's part. Where it has no points, it still has each array.
struct Surface {
  /// Corners, and where each cell's start among them, both as 64-bit integers. On a GPU there are
  /// no offsets.
  struct Cells {
    ResultArray corners, offsets;
  };

  double isovalue = 0;
  /// Positions, normals if wanted, the velocity, the quantities and the further inputs. Empty if no
  /// rank has samples.
  std::vector<ResultArray> pointArrays;
  Cells triangles, lines;
};

/// The isosurface of a vortex criterion.
struct VortexSurface {
  enum class Mode { volumeFraction, value, standardDeviations };

  DerivativeRule rule;
  std::string criterion = "Q Criterion";
  Mode mode = Mode::volumeFraction;
  double volumeFraction = 0.05;
  double isovalue = 0;
  double standardDeviations = 1;
  std::vector<std::string> quantities;
  std::vector<std::string> passed; ///< A name for each of the run's inputs from 1 on.
  bool normals = true;
  bool levels = false; ///< Whether lattices are levels, of which a finer one hides a coarser.
  const CaseTable* cubes = &cubeCases();

  /// Collective.
  Surface extract(Run& run) const;
};

} // namespace eddyline
