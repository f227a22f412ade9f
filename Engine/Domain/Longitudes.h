// Regions of the globe whose stored longitudes start over within them, as at 0 or at the date line.
// They become one region, in which the longitudes before that meridian are 360 less.
#pragma once

#include "Domain/PatchStore.h"

namespace eddyline {

/// Makes a rectilinear leaf's x monotonic, if it goes as in 356, 358, 0, 2 and y could be a
/// latitude. Returns whether x was changed.
bool unwrapLongitudes(std::array<std::vector<double>, 3>& coordinates);

/// Whether patches are known to be on a globe, or make sense only if their longitudes start over.
bool hasLongitudes(const std::vector<PatchGeometry>& patches);

/// Brings together rectilinear patches that go as in 0..20, 340..358. A patch with such a hole is
/// cut in two. Returns whether any patch has moved.
bool closeLongitudes(PatchStore& store);

} // namespace eddyline
