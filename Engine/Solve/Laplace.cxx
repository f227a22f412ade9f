#include "Solve/System.h"

namespace eddyline::laplace {
namespace {

AnyContext reserveFor(Run& run, const System& system, std::size_t bytes) {
  const AnyContext context = run.reserve(bytes, "Solving for these samples");
  run.countTraffic(system.slots() / 4 + sizeof(Vector<double>) * system.positions.size(), 0);
  return context;
}

} // namespace

BlockGrid<3> solve(Run& run, Problem problem, Convergence& worst) {
  const System system(run, problem.grid, std::move(problem.blocks));
  const std::size_t bytes = system.solverBytes(problem.ranges.size() * bytesOf(problem.type)) +
                            8 * problem.rimValues.waiting();
  return std::visit(
      [&](auto* context) {
        return solveIn(*context, run, problem, system, system.ghosts[0], worst);
      },
      reserveFor(run, system, bytes));
}

void checkPotential(const Domain& domain) {
  const std::vector<Lattice>& lattices = domain.lattices();
  const bool allCurved = std::all_of(lattices.begin(), lattices.end(), [&](const Lattice& lattice) {
    return lattice.curved && lattice.curved->familySize == lattices[0].curved->familySize;
  });
  if (lattices.size() > 1 && !allCurved)
    fail("potential needs one lattice, and the input has ", lattices.size(),
         " levels or blocks that do not line up. Take one with Extract Block, or apply Resample To "
         "Image.");
  if (allCurved && (domain.isPeriodic(0) || domain.isPeriodic(1) || domain.isPeriodic(2)))
    fail("on a curvilinear grid, potential takes no periodic axis. Set Periodic to 0, 0, 0.");
}

BlockGrid<3> fitPotential(Run& run, Programs programs) {
  std::vector<Block> blocks;
  run.forEachPass(programs, 0.1, [&](const auto& context, const SinkPass& pass) {
    findSamples(run, context, pass, blocks);
  });
  const GridInput& grid = run.grids()[0];
  const Index3 reach = run.reach();
  const bool isDeep = *std::max_element(reach.at, reach.at + 3) > 1;
  const System system(run, grid, std::move(blocks), isDeep ? reach : Index3::filled(1));
  // The vector, the volume, the sets, and a solution for the vector and for each ramp.
  const std::size_t bytes = system.solverBytes(24 + 8 + 4 + 3 * 8);
  programs.all[0].heldBytes += bytes;
  return std::visit(
      [&](auto* context) {
        return fitIn(*context, run, programs, system, system.ghosts[0], system.ghosts.back());
      },
      reserveFor(run, system, bytes));
}

} // namespace eddyline::laplace
