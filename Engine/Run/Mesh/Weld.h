#pragma once

#include "Run/Mesh/Contourer.h"

namespace eddyline {

/// Makes one of all points that have the same key, which is the last of the `arrays`, and drops the
/// cells that then have a point twice. The last points and cells take the places that become free.
SurfaceCounts weld(const Mesh& mesh, const std::vector<ContourSetup::Array>& arrays,
                   SurfaceCounts counts, int threads);

} // namespace eddyline
