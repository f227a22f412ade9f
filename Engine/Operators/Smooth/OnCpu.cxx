#include "Grid/HostContext.h"
#include "Operators/Smooth/FitSweep.h"

namespace eddyline {
template void sweep(const HostContext&, const FitStencil&, const StageArgs&);
} // namespace eddyline
