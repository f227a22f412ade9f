// Joins patches into lattices.
#pragma once

#include "Domain/Contacts.h"
#include "Domain/Lattice.h"

namespace eddyline {

/// Joins patches that line up. If two patches conflict, the two subtrees below their common
/// ancestor are never joined. It reorders the contacts, and uses up their axes.
std::vector<Lattice> joinPatches(const std::vector<PatchGeometry>& patches, Contacts& contacts);

/// A number for each patch, which those share that the contacts join by the same rule.
std::vector<int> groupPatches(const std::vector<PatchGeometry>& patches, Contacts& contacts);

/// A lattice for each patch.
std::vector<Lattice> separatePatches(const std::vector<PatchGeometry>& patches);

/// Counts once each sample that several patches of a lattice hold.
std::int64_t countDistinctSamples(const std::vector<Lattice>& lattices, const Contacts& contacts,
                                  int threads);

} // namespace eddyline
