#pragma once

#include "Front/ArrayCatalog.h"

namespace eddyline {

/// Whether a run that has met this huge magnitude has to be looked at with refuseUndecidedFill().
bool mayHaveUndecidedFill(double hugest, int components);

/// Collective. Throws if a component has a huge round value that stands far apart from all its
/// others, and so may be data or a mark for missing data. The selection's mask is exempt.
void refuseUndecidedFill(Run& run, const ArrayCatalog& catalog, const ArraySelection& selection);

} // namespace eddyline
