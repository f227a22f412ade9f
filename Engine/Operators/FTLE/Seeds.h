// Where particles start, and the space that they move in.
#pragma once

#include "Operators/FTLE/Tracer.h"
#include "Run/ResultGrid.h"

namespace eddyline::ftle {

class Seeds {
public:
  /// Throws unless particles can be traced in the domain, which has samples.
  Seeds(const Domain& domain, int refinement);

  /// The grid of the starting points, without values.
  ResultGrid shape() const;

  /// How that grid wraps.
  DomainOptions wrapping() const;

  Space spaceOf(const GridInput& grid) const;

private:
  std::vector<Level> levelsOf(const GridInput& grid, const Space& space) const;

  const Domain& domain_;
  Lattice lattice_; ///< The only lattice, or the coarsest level grown to the box around all.
  int refinement_;
  bool closes_ = false;      ///< Whether the last seed of a periodic axis repeats the first.
  std::array<Axis, 3> axes_; ///< Along the lattice's axes, and in its indices.
};

} // namespace eddyline::ftle
