// Compares the values of patches that lie on top of each other.
#pragma once

#include "Domain/Contacts.h"
#include "Domain/PatchStore.h"

namespace eddyline {

/// Collective. For each patch, its twin: the first patch with the same place, states and values, or
/// else the patch itself. The contacts of a pile of twins then grow with the number of its patches,
/// not of its pairs. Small piles are not searched, since comparing their pairs is quicker.
std::vector<int> findTwins(Communicator& ranks, const PatchStore& store, bool siblingsOnly,
                           int threads);

/// Collective. Marks the contacts whose patches come from different data, such as two grouped
/// simulations: they share more than half of the smaller patch's unflagged samples, with different
/// values. Returns whether there are any such conflicts.
bool markConflicts(Communicator& ranks, PatchStore& store, std::vector<Contact>& contacts,
                   int threads);

} // namespace eddyline
