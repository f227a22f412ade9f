#include "Grid/Team.h"
#include "Run/ThisContext.h"
#include "Solve/Harmonic.h"
#include "Solve/PotentialFit.h"

namespace eddyline::laplace {

template <class Context>
BlockGrid<3> solveIn(const Context& context, Run& run, Problem& problem, const System& system,
                     const Ghosts& ghosts, Convergence& worst) {
  if (system.grid.planar)
    return Harmonic<Context, PlaneBlock>(context, run, problem, system, ghosts).solve(worst);
  return Harmonic<Context, VolumeBlock>(context, run, problem, system, ghosts).solve(worst);
}

template <class Context>
void findSamples(Run& run, const Context& context, const SinkPass& pass,
                 std::vector<Block>& blocks) {
  append(run, context, blocks,
         pass.planar ? finiteSamples<PlaneBlock>(context, pass)
                     : finiteSamples<VolumeBlock>(context, pass));
}

template <class Context>
BlockGrid<3> fitIn(const Context& context, Run& run, Programs& programs, const System& system,
                   const Ghosts& near, const Ghosts& far) {
  if (system.grid.planar)
    return PotentialFit<Context, PlaneBlock>(context, run, system, near).fit(programs, far);
  return PotentialFit<Context, VolumeBlock>(context, run, system, near).fit(programs, far);
}

/// An item is a block.
template <class Shape>
struct LookUpPotential {
  PotentialStencil stencil;
  StageArgs args;

  EDDYLINE_HD void operator()(std::int64_t block, char& /*memory*/) const {
    const int own = args.firstBlock + static_cast<int>(block);
    const int solved =
        stencil.topology.blocks > 0 ? stencil.topology.find(args.topology.keys[own]) : noBlock;
    args.outputs[0].write<Shape, double>(own, 0, [&](auto* plane) {
      Team::forEachInTurn(Shape::size, [&](int s) {
        plane[s] = solved != noBlock ? stencil.values[std::int64_t{solved} * Shape::size + s] : NAN;
      });
    });
  }
};

template <class Context>
void sweep(const Context& context, const PotentialStencil& stencil, const StageArgs& args) {
  if (args.planar)
    context.template forEachTeam<char>(args.blocks, LookUpPotential<PlaneBlock>{stencil, args});
  else
    context.template forEachTeam<char>(args.blocks, LookUpPotential<VolumeBlock>{stencil, args});
}

template BlockGrid<3> solveIn(const ThisContext&, Run&, Problem&, const System&, const Ghosts&,
                              Convergence&);
template void findSamples(Run&, const ThisContext&, const SinkPass&, std::vector<Block>&);
template BlockGrid<3> fitIn(const ThisContext&, Run&, Programs&, const System&, const Ghosts&,
                            const Ghosts&);
template void sweep(const ThisContext&, const PotentialStencil&, const StageArgs&);

} // namespace eddyline::laplace
