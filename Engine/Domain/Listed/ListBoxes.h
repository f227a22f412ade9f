#pragma once

#include "Domain/Listed/ListedMesh.h"
#include "Domain/Listed/Ruling.h"

namespace eddyline {

/// Collective. Lists the cells or the points of meshes whose boxes are cells of a ruling. If cells
/// overlap or a point lies between the planes, it returns nothing, and `refusal` gets the reason.
std::vector<ListedMesh> listBoxes(Communicator& ranks, const std::vector<BoxedMesh>& meshes,
                                  const Ruling& ruling, bool ofCells, int threads,
                                  std::string& refusal);

} // namespace eddyline
