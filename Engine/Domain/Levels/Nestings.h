// Whether the samples of one lattice divide those of another.
#pragma once

#include "Domain/Lattice.h"

namespace eddyline {

/// The mean volume of a lattice's samples, without the axes that it is flat along.
double sampleVolume(const Lattice& lattice);

/// Takes the indices of `fine` to those of `coarse`, if each coarse cell is a box of fine ones,
/// also beyond their extents. Along the axes of `layers` both are one layer, which they have to
/// share.
std::optional<Nesting> nestingOf(const std::vector<PatchGeometry>& patches, const Lattice& coarse,
                                 const Lattice& fine, Index3 layers);

} // namespace eddyline
