#pragma once

#include "Operators/Calculator/Graph.h"
#include "Plan/Program.h"

namespace eddyline::formula {

/// A term, and the component of a program's field that it goes to.
struct Store {
  int node, field, component;
};

/// Adds a pointwise stage that computes the `stores`. `fieldOf` has the field of each stencil that
/// their terms read, and `derivatives` has the weights for their slopes.
void addPointwise(Program& program, const Graph& graph, const std::vector<Store>& stores,
                  const std::vector<int>& fieldOf, const DerivativeStencil& derivatives);

} // namespace eddyline::formula
