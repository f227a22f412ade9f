#include "Operators/FillGaps/ConjugateGradients.h"
#include "Grid/HostAlgorithms.h"
#include "Cpu/CpuBackend.h"

namespace eddyline {

std::unique_ptr<GapSolver> CpuBackend::gapSolver(const GapProblem& problem) {
  return gapSolverOn(HostContext(problem.threads), problem);
}

} // namespace eddyline
