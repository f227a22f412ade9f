#include "Grid/DeviceAlgorithms.cuh"
#include "Operators/Average/Kernels.h"

namespace eddyline::average {
template GridSums makeSums(const DeviceContext&, const GridBinning&, Record);
template void addPass(const DeviceContext&, const PassFields&, const GridBinning&, Record, double,
                      GridSums&);
template std::vector<double> collapse(const DeviceContext&, const GridInput&, const GridBinning&,
                                      Record, const GridSums&);
template void sweep(const DeviceContext&, const SpreadStencil&, const StageArgs&);
} // namespace eddyline::average
