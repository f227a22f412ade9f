#pragma once

#include "Operators/Surface/Contourer.h"

namespace eddyline {

/// The lowest value above which at most `fraction` of the volume lies, or one that encloses within
/// 1e-4 of as much. `volumesAt` is Contourer::addVolumes() over the whole input.
double findIsovalue(double fraction, bool isDouble,
                    const std::function<Digits::Volumes(Digits)>& volumesAt);

} // namespace eddyline
