// Samples to solve for, as conjugate gradients take them.
#pragma once

#include "Solve/Laplace.h"

namespace eddyline::laplace {

/// The rim of one of a System's blocks.
struct Rim {
  std::int64_t block, firstValue;
  std::uint32_t words[VolumeBlock::maskWords];
};

/// A GhostExchange, and the slots of its samples.
struct Ghosts {
  GhostExchange exchange;
  std::vector<std::int64_t> sent = {}, received = {};
};

/// The samples to solve for exist and are no padding. Padding is the rim, and ghosts: copies of
/// samples of other ranks, or from across a periodic face. Samples go by their slot's number.
struct System {
  const GridInput& grid;
  std::vector<Index3> keys;
  std::vector<std::uint32_t> existing, padded;
  std::vector<Rim> rims;
  std::vector<Vector<double>> positions; ///< For each slot, on a curved grid.
  /// Those of one layer are padding. If there are deeper ones, they follow, and only have slots.
  std::vector<Ghosts> ghosts;

  /// Collective. `blocks` are as in a Problem.
  System(Run& run, const GridInput& ofGrid, std::vector<Block> blocks,
         Index3 depth = Index3::filled(1));

  std::size_t slots() const { return 32 * existing.size(); }
  /// The finest level and the solver's vectors, as much again for coarser levels, and `more` for
  /// each slot.
  std::size_t solverBytes(std::size_t more) const {
    return (144 + more) * slots() + sizeof(Rim) * rims.size() + 24 * positions.size() +
           32 * (ghosts.back().sent.size() + ghosts.back().received.size());
  }
};

/// As solve(), in the memory of a context.
template <class Context>
BlockGrid<3> solveIn(const Context& context, Run& run, Problem& problem, const System& system,
                     const Ghosts& ghosts, Convergence& worst);

/// For fitPotential(): adds the blocks of the samples at which a pass has a finite vector.
template <class Context>
void findSamples(Run& run, const Context& context, const SinkPass& pass,
                 std::vector<Block>& blocks);
/// As fitPotential(), in the memory of a context.
template <class Context>
BlockGrid<3> fitIn(const Context& context, Run& run, Programs& programs, const System& system,
                   const Ghosts& near, const Ghosts& far);

} // namespace eddyline::laplace
