#include "Grid/HostAlgorithms.h"
#include "Operators/FillGaps/ConjugateGradients.h"
#include "Operators/FillGaps/FindGaps.h"
#include "Operators/FillGaps/Merge.h"
#include "Operators/FillGaps/Outliers.h"

namespace eddyline::gaps {
template void sweep(const HostContext&, const OutlierStencil&, const StageArgs&);
template Buffer<std::uint32_t> makeGapsOf(const HostContext&, const FieldRef&, PassView&);
template void findGaps(const HostContext&, const PassFields&, bool, Findings&);
template BlockGrid<3> solve(const HostContext&, const Problem&, const Link&, Convergence&);
template void sweep(const HostContext&, const MergeStencil&, const StageArgs&);
} // namespace eddyline::gaps
