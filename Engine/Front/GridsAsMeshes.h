#pragma once

#include "Front/Dataset.h"

namespace eddyline {

/// Collective. The same data with each grid as a mesh of its cells, for only meshes know of
/// boundary patches. It is null unless there are grids, and blocks beside them that may be such
/// patches. It reads the arrays of `data`.
std::shared_ptr<const Dataset> gridsAsMeshes(Communicator& ranks, const Dataset& data, int threads);

} // namespace eddyline
