#include "Grid/DeviceAlgorithms.cuh"
#include "Operators/Derivatives/GammaSweep.h"
#include "Operators/Sums/LargestSweep.h"

namespace eddyline {
template void sweep(const DeviceContext&, const GammaStencil&, const StageArgs&);
template double largestOf(const DeviceContext&, const PassView&, const FieldRef&);
} // namespace eddyline
