// Compares the values of patches that lie on top of each other.
#pragma once

#include "Domain/Contacts.h"
#include "Domain/PatchStore.h"

namespace eddyline {

/// Collective. For each patch, the first one with the same place, states and values, or the patch
/// itself if there is none. A pile of such twins then costs as many contacts as it has patches, and
/// not as it has pairs.
std::vector<int> findTwins(Communicator& ranks, const PatchStore& store, bool siblingsOnly,
                           int threads);

/// Collective. Marks the contacts whose patches come from different data, such as two grouped runs:
/// they share more than half of the smaller one's unflagged samples, with different values.
/// Returns whether there are any.
bool markConflicts(Communicator& ranks, PatchStore& store, std::vector<Contact>& contacts,
                   int threads);

} // namespace eddyline
