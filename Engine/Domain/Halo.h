#pragma once

#include "Domain/Lattice.h"
#include "Domain/PatchStore.h"

namespace eddyline {

/// Samples that this rank's stencils read, and that its own patches do not hold at that place.
struct HaloPart {
  PatchPart source;
  Index3 offset; ///< Takes the source's coordinates to the lattice's.
  bool image;    ///< Whether it comes across a periodic face.
};

/// The parts of other ranks' patches, and the periodic images of any rank's, that lie within
/// `reach` of this rank's patches. Images come last, and otherwise earlier patches first.
std::vector<HaloPart> findHalo(const Lattice& lattice, const PatchStore& store, Index3 reach);

} // namespace eddyline
