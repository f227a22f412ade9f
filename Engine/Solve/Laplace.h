// Laplace's and Poisson's equations on any set of samples, across ranks, seams and periodic faces.
#pragma once

#include "Run/Gather.h"

namespace eddyline::laplace {

/// The lowest and the highest of some values.
struct ValueRange {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  EDDYLINE_HD ValueRange operator+(const ValueRange& other) const {
    return {smaller(low, other.low), larger(high, other.high)};
  }
};

/// The samples of one block that take part, and that this rank owns.
struct Block {
  Index3 key;
  std::uint32_t unknown[VolumeBlock::maskWords]; ///< The samples to solve for.
  std::uint32_t rim[VolumeBlock::maskWords];     ///< The samples whose values are given.
  std::int64_t firstValue;                       ///< The rim's first entry in Problem::rimValues.
};

/// One rank's part of one grid. No flux goes to a sample that is neither unknown nor rim.
struct Problem {
  const GridInput& grid;
  std::vector<Block> blocks; ///< In any order. Of several with one key, only one may have bits.
  Stash<double> rimValues;   ///< All components of each sample of the rim.
  std::vector<ValueRange> ranges; ///< For each component, around the rim's values on all ranks.
  double tolerance;               ///< The error allowed, as a share of that range.
  ScalarType type;                ///< The solution's type.
};

/// How well an iteration ended, in shares of the range of the values.
struct Convergence {
  double residual = 0; ///< The furthest that a sample is from the mean of its neighbours.
  double errorBound = 0;
  int iterations = 0;
};

/// Collective. Mask 0 of the result has the samples that a path connects to the rim, and field 0
/// their values. It iterates until the error is certain to be within the tolerance, or no longer
/// falls, and updates `worst`.
BlockGrid<3> solve(Run& run, Problem problem, Convergence& worst);

/// Throws a clause unless fitPotential() takes the domain.
void checkPotential(const Domain& domain);

/// Collective. The scalar whose differences best fit the vector of three components that the
/// programs have written, with halos of at least one layer. Its field 0 holds doubles, as deep into
/// the halos as those go, and NaN where the vector is not finite.
BlockGrid<3> fitPotential(Run& run, Programs programs);

/// Writes such a scalar as a field of a program.
struct PotentialStencil {
  TopologyView<3> topology;
  const double* values;
};

template <class Context>
void sweep(const Context& context, const PotentialStencil& stencil, const StageArgs& args);

} // namespace eddyline::laplace
