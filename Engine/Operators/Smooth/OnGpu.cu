#include "Grid/DeviceContext.cuh"
#include "Operators/Smooth/FitSweep.h"

namespace eddyline {
template void sweep(const DeviceContext&, const FitStencil&, const StageArgs&);
} // namespace eddyline
