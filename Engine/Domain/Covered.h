#pragma once

#include "Domain/Domain.h"

namespace eddyline {

/// What one patch of a finer lattice covers of a lattice, in the indices of the latter.
struct Covered {
  Extent3 samples;
  Extent3 cubes; ///< The cubes between samples that reach into it, by their lowest corner.
};

/// The parts of `lattice` that finer images of any rank cover, with their ghosts. Unless the
/// lattices are known to be `levels`, a finer patch counts only if no more than ghosts overlap.
std::vector<Covered> findCovered(const Domain& domain, const Lattice& lattice, bool levels);

} // namespace eddyline
