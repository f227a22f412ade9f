#pragma once

#include "Domain/Domain.h"
#include "Domain/Geometry.h"

namespace eddyline {

/// Where the samples of `grid` lie in the world, and the volume that each stands for.
Geometry describeGeometry(const Domain& domain, const GridInput& grid);

} // namespace eddyline
