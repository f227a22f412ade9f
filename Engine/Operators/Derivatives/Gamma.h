// The functions of Graftieaux, Michard and Grosjean (2001), on a plane.
#pragma once

#include "Plan/Program.h"
#include "Run/Reduce/Neighbours.h"

namespace eddyline {

struct GammaStencil {
  enum Output { gamma1, gamma2, magnitude1, magnitude2 };

  /// Two directions in a lattice's plane. The second is a quarter turn anticlockwise from the
  /// first, seen from the side to which the normal's largest component is positive.
  struct Plane {
    Vector<double> inWorld[2];
    Vector<double> inField[2]; ///< For the velocity's own components.
  };

  int radius;
  std::size_t planes; ///< The offset of a table with each lattice's plane.
};

/// `outputs` are as a Stage's.
void addGammas(Program& program, Operand velocity, int radius, const std::vector<int>& outputs);

template <class Context>
void sweep(const Context& context, const GammaStencil& stencil, const StageArgs& args);

} // namespace eddyline
