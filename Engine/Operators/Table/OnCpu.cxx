#include "Grid/HostAlgorithms.h"
#include "Operators/Table/Kernels.h"

namespace eddyline::table {
template void findVortices(const HostContext&, const PassFields&, const Search&,
                           PooledList<Vortex>&, Runs&);
template std::vector<int> inOrder(const HostContext&, const PooledList<Standing>&);
template void sweep(const HostContext&, const LabelStencil&, const StageArgs&);
} // namespace eddyline::table
