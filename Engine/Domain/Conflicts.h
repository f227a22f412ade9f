// Compares the values of patches that lie on top of each other.
#pragma once

#include "Domain/Contacts.h"
#include "Domain/PatchStore.h"

namespace eddyline {

/// Collective. For each patch, the first one under the same node of the tree that has the same
/// place, states and values, which is mostly the patch itself. A pile of such twins then costs
/// as many contacts as it has patches, and not as it has pairs.
std::vector<int> findTwins(Communicator& ranks, const PatchStore& store, int threads);

/// Collective. Marks the contacts whose patches come from different data, such as two grouped runs:
/// they share more than half of the smaller one's unflagged samples, with different values.
void markConflicts(Communicator& ranks, PatchStore& store, std::vector<Contact>& contacts,
                   int threads);

} // namespace eddyline
