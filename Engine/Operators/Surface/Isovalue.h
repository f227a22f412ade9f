#pragma once

#include "Comm/Communicator.h"
#include "Operators/Surface/Contourer.h"

namespace eddyline {

/// Collective. The lowest value above which at most `fraction` of the volume lies, or one that
/// encloses within 1e-4 of as much. `addVolumes` is this rank's Contourer::addVolumes(), over all
/// its passes.
double findIsovalue(Communicator& ranks, double fraction, bool isDouble,
                    const std::function<void(Digits, std::uint64_t*)>& addVolumes);

} // namespace eddyline
