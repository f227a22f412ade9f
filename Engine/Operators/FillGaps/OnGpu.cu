#include "Grid/DeviceAlgorithms.cuh"
#include "Operators/FillGaps/ConjugateGradients.h"
#include "Operators/FillGaps/FindGaps.h"
#include "Operators/FillGaps/Merge.h"
#include "Operators/FillGaps/Outliers.h"

namespace eddyline::gaps {
template void sweep(const DeviceContext&, const OutlierStencil&, const StageArgs&);
template Buffer<std::uint32_t> makeGapsOf(const DeviceContext&, const FieldRef&, PassView&);
template void findGaps(const DeviceContext&, const PassFields&, bool, Findings&);
template BlockGrid<3> solve(const DeviceContext&, const Problem&, const Link&, Convergence&);
template void sweep(const DeviceContext&, const MergeStencil&, const StageArgs&);
} // namespace eddyline::gaps
