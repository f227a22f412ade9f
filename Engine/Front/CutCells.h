// Tells cells that Slice, Clip or a reader has cut up. The pieces of a cell all copy its value, so
// differences between neighbours are 0 or too large, and no gradient can be had from them.
#pragma once

#include "Domain/Leaf.h"
#include "Domain/Unstructured/MeshGraph.h"

namespace eddyline {

/// Collective. Whether input 0 of the graph's leaves has such copies. It looks at a few thousand
/// cells. Equal values alone prove nothing: a flow may be uniform, or the same along some
/// direction.
bool holdsCopies(Communicator& ranks, const MeshGraph& graph, const std::vector<Leaf>& leaves);

/// The cause and the cure.
std::string aboutCutCells(const std::string& array);

} // namespace eddyline
