#pragma once

#include "Operators/Surface/VortexSurface.h"

namespace eddyline {

/// Measures each connected set of samples that are inside.
struct VortexTable {
  VortexSurface inside; ///< Its quantities are not used.
  int minimumSamples = 1;
  bool withLabels = false;
  bool levels = false; ///< Whether lattices are levels, which is refused if there are several.

  struct Table {
    double isovalue;
    std::vector<ResultArray> columns; ///< They have no rows but on rank 0.
  };

  /// Collective. The labels go through the run.
  Table measure(Run& run) const;
};

} // namespace eddyline
