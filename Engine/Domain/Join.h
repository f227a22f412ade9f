// Joins patches into lattices.
#pragma once

#include "Domain/Contacts.h"
#include "Domain/Lattice.h"

namespace eddyline {

/// Joins patches that line up. If two patches conflict, the two subtrees below their common
/// ancestor are never joined. Reorders `contacts.pairs`, and uses up `contacts.axes`.
std::vector<Lattice> joinPatches(const std::vector<PatchGeometry>& patches, Contacts& contacts);

/// A group number for each patch. Contacts join patches into groups by the rule of joinPatches().
std::vector<int> groupPatches(const std::vector<PatchGeometry>& patches, Contacts& contacts);

/// Makes each patch a lattice of its own.
std::vector<Lattice> separatePatches(const std::vector<PatchGeometry>& patches);

/// Counts the lattices' samples. A sample that several patches of a lattice hold counts once.
std::int64_t countDistinctSamples(const std::vector<Lattice>& lattices, const Contacts& contacts,
                                  const std::vector<PatchGeometry>& patches, int threads);

} // namespace eddyline
