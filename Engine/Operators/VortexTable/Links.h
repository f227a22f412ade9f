// Which parts of vortices touch: across passes, ranks, seams and periodic faces.
#pragma once

#include "Operators/VortexTable/Vortices.h"
#include "Run/Run.h"

namespace eddyline::table {

using Link = std::array<int, 2>;

/// Collective. Appends to `links`, and sorts the blocks. `streaks` has the numbers that the
/// vortices have over all ranks. Returns the inside samples in and beside this rank's patches that
/// it does not own there, sorted.
std::vector<Ghost> findLinks(Run& run, const GridInput& grid, Streaks& streaks,
                             std::vector<Link>& links);

/// Collective. Adds the pairs of parts that touch across the borders of a tower's levels. `streaks`
/// are those of each grid, after findLinks().
void linkLevels(Run& run, const Tower& tower, const std::vector<Streaks>& streaks,
                std::vector<Link>& links);

} // namespace eddyline::table
