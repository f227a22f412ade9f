#pragma once

#include "Domain/Contacts.h"
#include "Domain/PatchStore.h"

namespace eddyline {

/// Collective. The contacts whose patches come from different data, such as two grouped runs: they
/// share more than half of the smaller one's unflagged samples, with different values.
std::vector<Contact> findConflicts(Communicator& ranks, PatchStore& store,
                                   const std::vector<Contact>& contacts, int threads);

} // namespace eddyline
