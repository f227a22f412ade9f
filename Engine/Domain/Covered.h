#pragma once

#include "Domain/Domain.h"

namespace eddyline {

/// What one patch of a finer lattice covers of a lattice, in the indices of the latter.
struct Covered {
  Extent3 samples;
  Extent3 cubes; ///< The cubes between samples that reach into it, by their lowest corner.
};

/// For the patches of all ranks, whose ghosts are data too. Only images have levels. Unless the
/// lattices are known to be `levels`, a patch covers only a lattice that it overlaps by ghosts
/// alone.
std::vector<Covered> findCovered(const Domain& domain, const Lattice& lattice, bool levels);

} // namespace eddyline
