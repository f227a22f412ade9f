#include "Grid/HostAlgorithms.h"
#include "Operators/Derivatives/DegenerateSweep.h"
#include "Operators/Derivatives/GammaSweep.h"
#include "Operators/Derivatives/VelocitySweep.h"
#include "Operators/Sums/LargestSweep.h"

namespace eddyline {
template void sweep(const HostContext&, const GammaStencil&, const StageArgs&);
template void sweep(const HostContext&, const MaskStencil&, const StageArgs&);
template void sweep(const HostContext&, const QuotientStencil&, const StageArgs&);
template void sweep(const HostContext&, const ThinStencil&, const StageArgs&);
template Magnitudes magnitudesOf(const HostContext&, const PassView&, const FieldRef&, int);
template double largestOf(const HostContext&, const PassView&, const FieldRef&);
} // namespace eddyline
