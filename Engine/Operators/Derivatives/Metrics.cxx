#include "Operators/Derivatives/Metrics.h"

#include <numeric>
#include <tuple>

namespace eddyline {
namespace {

/// The world axis that a planar flow leaves out. An oblique plane goes by its own flat axis.
int normalOf(const GridInput& grid, const Tensor<double>& dual) {
  const Vector<double> normal = normalised(dual[grid.axes[2]]);
  for (int axis = 0; axis < 3 && grid.planar; ++axis)
    if (std::abs(normal[axis]) > 1 - 1e-9)
      return axis;
  return grid.axes[2];
}

template <class Real>
CentralWeights<Real> centralWeights(const double* x, int positions, int radius) {
  CentralWeights<Real> weights{};
  for (int position = 0; position < positions; ++position)
    for (int degree = 1; degree <= 2; ++degree)
      for (int step = -radius; step <= radius; ++step)
        if (step != 0)
          weights.of[degree - 1][std::abs(step) - 1][step > 0 ? 1 : 0][position] =
              static_cast<Real>(lagrangeWeight(x + position, {radius, radius}, step, degree));
  return weights;
}

template <class Real>
WindowWeights<Real> windowWeights(const double* x) {
  WindowWeights<Real> weights{};
  constexpr int sides = WindowWeights<Real>::sides;
  for (int degree = 1; degree <= 2; ++degree)
    for (int below = 0; below < sides; ++below)
      for (int above = 0; above < sides && below + above <= sides; ++above)
        for (int step = -below; step <= above; ++step)
          if (step != 0)
            weights.of[degree - 1][below][above][below + step] =
                static_cast<Real>(lagrangeWeight(x, {below, above}, step, degree));
  return weights;
}

template <class Real>
void addStretchedAxis(const GridInput& grid, const GridInput::Placement& placed, int axis,
                      DerivativeRule rule, Program& program, Metric<Real>& metric) {
  constexpr int margin = DerivativeRule::maxReach;
  const int edge = grid.edge()[axis];
  const int first = placed.keys.lo[axis] * edge - (axis == 2 ? placed.lift : 0);
  std::vector<double> x;
  for (int i = -margin; i < placed.keys.size(axis) * edge + margin; ++i)
    x.push_back(placed.lattice->coordinate(grid.axes[axis], first + i));
  std::vector<CentralWeights<Real>> weights(placed.keys.size(axis));
  for (std::size_t key = 0; key < weights.size(); ++key)
    weights[key] = centralWeights<Real>(&x[margin + key * edge], edge, rule.radius());
  metric.coordinates[axis] = program.addTable(x.data(), x.size()) + margin * sizeof(double);
  metric.central[axis] = program.addTable(weights.data(), weights.size());
}

template <class Real>
DerivativeStencil addMetricsIn(const GridInput& grid, DerivativeRule rule, Program& program) {
  std::array<double, 32> integers{};
  std::iota(integers.begin(), integers.end(), 0);
  const double* const unit = &integers[DerivativeRule::maxReach];
  const CentralWeights<Real> central =
      centralWeights<Real>(unit, PlaneBlock::edge(0), rule.radius());
  static const WindowWeights<Real> windows = windowWeights<Real>(unit);
  const std::size_t uniform = program.addTable(&central, 1);

  std::vector<Metric<Real>> metrics;
  for (const GridInput::Placement& placed : grid.lattices) {
    const Lattice& lattice = *placed.lattice;
    const Tensor<double> dual = dualOf(lattice.squaredSteps());
    Metric<Real> metric{};
    metric.firstKey = placed.keys.lo;
    metric.normal = normalOf(grid, dual);
    metric.stretched = lattice.stretched;
    for (int axis = 0; axis < (grid.planar ? 2 : 3); ++axis) {
      const Vector<double> slope = dual[grid.axes[axis]];
      for (int world = 0; world < 3; ++world)
        metric.toWorld[world][axis] = static_cast<Real>(slope[world]);
      metric.toLaplacian[axis] = static_cast<Real>(dot(slope, slope));
      metric.central[axis] = uniform;
      if (lattice.stretched)
        addStretchedAxis(grid, placed, axis, rule, program, metric);
    }
    metric.plain = !metric.stretched;
    for (int i = 0; i < 9; ++i)
      metric.plain = metric.plain && (i / 3 == i % 3 || metric.toWorld[i / 3][i % 3] == 0);
    metrics.push_back(metric);
  }
  DerivativeStencil stencil{};
  stencil.rule = rule;
  stencil.lattices = static_cast<int>(metrics.size());
  stencil.metrics = program.addTable(metrics.data(), metrics.size());
  stencil.windows = program.addTable(&windows, 1);
  stencil.plain = metrics.size() == 1 && metrics[0].plain;
  PlainGrid<Real>& plain =
      std::get<PlainGrid<Real>&>(std::tie(stencil.plainInFloat, stencil.plainInDouble));
  for (int distance = 0; distance < rule.radius(); ++distance)
    plain.weights[distance] = central.of[0][distance][1][0];
  for (int axis = 0; axis < 3; ++axis)
    plain.inverseSpacing[axis] = metrics[0].toWorld[axis][axis];
  return stencil;
}

} // namespace

DerivativeStencil addMetrics(const GridInput& grid, DerivativeRule rule, Program& program) {
  return program.fields[0].isDouble ? addMetricsIn<double>(grid, rule, program)
                                    : addMetricsIn<float>(grid, rule, program);
}

} // namespace eddyline
