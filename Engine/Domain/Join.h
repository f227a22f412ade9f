// Joins patches into lattices.
#pragma once

#include "Domain/Contacts.h"
#include "Domain/Lattice.h"

namespace eddyline {

/// Joins all that line up, except across the branches of the tree that hold the two patches of a
/// contact in `conflicts`.
std::vector<Lattice> joinPatches(const std::vector<PatchGeometry>& patches, Contacts contacts,
                                 const std::vector<Contact>& conflicts);

/// A lattice for each patch.
std::vector<Lattice> separatePatches(const std::vector<PatchGeometry>& patches);

} // namespace eddyline
