#include "Grid/DeviceAlgorithms.cuh"
#include "Gpu/Instances.cuh"
#include "Operators/FillGaps/ConjugateGradients.h"

namespace eddyline {

std::unique_ptr<GapSolver> makeGapSolver(const DeviceContext& context, const GapProblem& problem) {
  return gapSolverOn(context, problem);
}

} // namespace eddyline
