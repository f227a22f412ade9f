#include "Grid/DeviceAlgorithms.cuh"
#include "Operators/Derivatives/DegenerateSweep.h"
#include "Operators/Derivatives/GammaSweep.h"
#include "Operators/Derivatives/VelocitySweep.h"
#include "Operators/Sums/LargestSweep.h"

namespace eddyline {
template void sweep(const DeviceContext&, const GammaStencil&, const StageArgs&);
template void sweep(const DeviceContext&, const MaskStencil&, const StageArgs&);
template void sweep(const DeviceContext&, const QuotientStencil&, const StageArgs&);
template void sweep(const DeviceContext&, const ThinStencil&, const StageArgs&);
template Magnitudes magnitudesOf(const DeviceContext&, const PassView&, const FieldRef&, int);
template double largestOf(const DeviceContext&, const PassView&, const FieldRef&);
} // namespace eddyline
