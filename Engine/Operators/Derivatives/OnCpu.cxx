#include "Grid/HostAlgorithms.h"
#include "Operators/Derivatives/GammaSweep.h"
#include "Operators/Sums/LargestSweep.h"

namespace eddyline {
template void sweep(const HostContext&, const GammaStencil&, const StageArgs&);
template double largestOf(const HostContext&, const PassView&, const FieldRef&);
} // namespace eddyline
