#include "Grid/DeviceAlgorithms.cuh"
#include "Operators/Average/Kernels.h"

namespace eddyline::average {
template GridSums makeSums(const DeviceContext&, const GridBinning&, int);
template void addPass(const DeviceContext&, const PassFields&, const GridBinning&, Record, double,
                      GridSums&);
template std::vector<double> collapse(const DeviceContext&, const GridInput&, Index3, Record,
                                      const GridSums&);
template void sweep(const DeviceContext&, const SpreadStencil&, const StageArgs&);
} // namespace eddyline::average
