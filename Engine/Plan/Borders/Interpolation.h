// Fills the pool of a tower's borders, which Domain/Levels/Borders.h explains.
#pragma once

#include "Plan/LoadBatch.h"

namespace eddyline {

/// Where a context finds what belongs to a Borders.
struct BorderMemory {
  std::function<ListingView(const Listing&)> viewOf; ///< For the listings of the plan.
  const Segment* sources;
  std::byte* values;
  std::uint8_t* states;
};

/// Queues the work. A borrowed sample that lacks a value gets `absentState`.
template <class Context>
void interpolate(const Context& context, const Borders& borders, const BorderMemory& memory);

/// Sets the host's `values` and `states`, unless they are set already.
void fillOnHost(Borders& borders, int threads);

} // namespace eddyline
