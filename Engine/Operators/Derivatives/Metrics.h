// The tables that take derivatives from grid indices to the world.
#pragma once

#include "Domain/Domain.h"

namespace eddyline {

/// Adds the tables for all lattices of `grid` to the program, in the precision of its input.
DerivativeStencil addMetrics(const GridInput& grid, DerivativeRule rule, Program& program);

} // namespace eddyline
