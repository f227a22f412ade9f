#include "Grid/DeviceAlgorithms.cuh"
#include "Operators/Table/Kernels.h"

namespace eddyline::table {
template void findVortices(const DeviceContext&, const PassFields&, const Search&,
                           PooledList<Vortex>&, Runs&);
template std::vector<int> inOrder(const DeviceContext&, const PooledList<Standing>&);
template void sweep(const DeviceContext&, const LabelStencil&, const StageArgs&);
} // namespace eddyline::table
