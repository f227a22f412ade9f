#pragma once

#include "Operators/Surface/Extraction.h"

namespace eddyline {

/// The isosurfaces of a scalar.
struct Contour {
  std::vector<double> isovalues;

  /// Collective.
  Surface extract(Run& run, const SurfaceOptions& options) const;
};

} // namespace eddyline
