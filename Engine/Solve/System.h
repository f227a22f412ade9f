// A Problem as conjugate gradients take it.
#pragma once

#include "Solve/Laplace.h"

namespace eddyline::laplace {

/// The rim of one of a System's blocks.
struct Rim {
  std::int64_t block, firstValue;
  std::uint32_t words[VolumeBlock::maskWords];
};

/// The samples to solve for exist and are no padding. Padding is the rim, and ghosts: copies of
/// samples of other ranks, or from across a periodic face. Samples go by their slot's number.
struct System : Problem {
  std::vector<Index3> keys = {};
  std::vector<std::uint32_t> existing = {}, padded = {};
  std::vector<std::int64_t> sent = {}, ghosts = {}; ///< The slots of a GhostExchange's samples.
  std::vector<Rim> rims = {};
  std::vector<Vector<double>> positions = {}; ///< For each slot, on a curved grid.

  std::size_t slots() const { return 32 * existing.size(); }
  /// The finest level and the solver's vectors, as much again for coarser levels, and the solution.
  std::size_t solverBytes() const {
    return (144 + ranges.size() * bytesOf(type)) * slots() + 16 * (sent.size() + ghosts.size()) +
           sizeof(Rim) * rims.size() + 24 * positions.size() + 8 * rimValues.waiting();
  }
};

/// As solve(), in the memory of a context.
template <class Context>
BlockGrid<3> solveIn(const Context& context, Run& run, System& system,
                     const GhostExchange& exchange, Convergence& worst);

} // namespace eddyline::laplace
