#include "Operators/Derivatives/Weights.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace eddyline {
namespace {

template <class Real>
CentralWeights<Real> centralWeights(const double* x, int positions, int radius) {
  CentralWeights<Real> weights{};
  for (int position = 0; position < positions; ++position)
    for (int degree = 1; degree <= 2; ++degree)
      for (int offset = -radius; offset <= radius; ++offset)
        if (offset != 0)
          weights.of[degree - 1][std::abs(offset) - 1][offset > 0 ? 1 : 0][position] =
              static_cast<Real>(lagrangeWeight(x + position, {radius, radius}, offset, degree));
  return weights;
}

template <class Real>
WindowWeights<Real> windowWeights(const double* x) {
  WindowWeights<Real> weights{};
  constexpr int sides = WindowWeights<Real>::sides;
  for (int degree = 1; degree <= 2; ++degree)
    for (int below = 0; below < sides; ++below)
      for (int above = 0; above < sides && below + above <= sides; ++above)
        for (int offset = -below; offset <= above; ++offset)
          if (offset != 0)
            weights.of[degree - 1][below][above][below + offset] =
                static_cast<Real>(lagrangeWeight(x, {below, above}, offset, degree));
  return weights;
}

template <class Real>
bool isUpright(const MappedLattice& lattice) {
  for (int i = 0; i < 9; ++i)
    if (i % 4 != 0 && lattice.chainRule<Real>().toWorld[i / 3][i % 3] != 0)
      return false;
  return true;
}

template <class Real>
DerivativeStencil addWeightsIn(DerivativeRule rule, Program& program) {
  std::array<double, 32> integers{};
  std::iota(integers.begin(), integers.end(), 0);
  const double* const unit = &integers[DerivativeRule::maxReach];
  static const WindowWeights<Real> windows = windowWeights<Real>(unit);
  std::vector central{centralWeights<Real>(unit, PlaneBlock::edge(0), rule.radius())};
  // The groups at the ends of the table are padding, and their windows would leave it.
  const Mapping& mapping = program.grid.mapping;
  const int edge = program.grid.edge()[0];
  for (std::size_t first = 0; first + edge < mapping.coordinates.size(); first += edge)
    central.push_back(
        centralWeights<Real>(&mapping.coordinates[first], first > 0 ? edge : 0, rule.radius()));

  DerivativeStencil stencil{};
  stencil.rule = rule;
  stencil.central = program.addTable(central.data(), central.size());
  stencil.windows = program.addTable(&windows, 1);
  stencil.plain = mapping.lattices.size() == 1 && mapping.lattices[0].chainRule<Real>().plain;
  PlainGrid<Real>& plain =
      std::get<PlainGrid<Real>&>(std::tie(stencil.plainInFloat, stencil.plainInDouble));
  for (int distance = 0; distance < rule.radius(); ++distance)
    plain.weights[distance] = central[0].of[0][distance][1][0];
  stencil.uprightLevels = mapping.lattices.size() > 1 && !program.grid.curved &&
                          std::all_of(mapping.lattices.begin(), mapping.lattices.end(),
                                      [](const MappedLattice& lattice) {
                                        return isUpright<Real>(lattice) && !lattice.stretched;
                                      });
  if (mapping.lattices.size() != 1 || program.grid.curved)
    return stencil;
  const ChainRule<Real>& chain = mapping.lattices[0].chainRule<Real>();
  stencil.world = chain.world;
  stencil.stretched = mapping.lattices[0].stretched;
  stencil.upright = isUpright<Real>(mapping.lattices[0]);
  for (int axis = 0; axis < 3 && (stencil.plain || stencil.upright); ++axis)
    plain.inverseSpacing[axis] = chain.inverseSpacing(axis);
  return stencil;
}

} // namespace

DerivativeStencil addWeights(DerivativeRule rule, Program& program) {
  return program.computesInDouble() ? addWeightsIn<double>(rule, program)
                                    : addWeightsIn<float>(rule, program);
}

} // namespace eddyline
