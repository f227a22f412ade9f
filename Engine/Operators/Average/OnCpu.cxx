#include "Grid/HostAlgorithms.h"
#include "Operators/Average/Kernels.h"

namespace eddyline::average {
template GridSums makeSums(const HostContext&, const GridBinning&, Record);
template void addPass(const HostContext&, const PassFields&, const GridBinning&, Record, double,
                      GridSums&);
template std::vector<double> collapse(const HostContext&, const GridInput&, const GridBinning&,
                                      Record, const GridSums&);
template void sweep(const HostContext&, const SpreadStencil&, const StageArgs&);
} // namespace eddyline::average
