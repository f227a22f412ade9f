#include "Domain/Domain.h"

namespace eddyline {
namespace {

/// The volume of a unit cube of the lattice's coordinates.
double unitVolume(const Lattice& lattice) {
  return std::abs(determinant(lattice.squaredBasis()));
}

/// The volume of the boxes around all lattices, with a sample to spare and the largest metric.
double wholeVolume(const Domain& domain) {
  double whole = 0;
  for (const Lattice& lattice : domain.lattices()) {
    const Extent3 samples = lattice.extent.intersect(lattice.cycle);
    double volume = unitVolume(lattice);
    for (int axis = 0; axis < 3; ++axis)
      volume *= lattice.coordinate(axis, samples.hi[axis]) -
                lattice.coordinate(axis, samples.lo[axis] - 1);
    const CoordinateSystem& system = domain.coordinates();
    if (const int axis = system.axisOf(lattice); !system.isCartesian() && !system.isSphere())
      volume *= std::max(
          std::abs(system.heightAt(lattice, lattice.coordinate(axis, samples.hi[axis]))),
          std::abs(system.heightAt(lattice, lattice.coordinate(axis, samples.lo[axis] - 1))));
    whole += volume;
  }
  return whole;
}

/// The world axis that a planar flow leaves out. An oblique plane takes its own flat axis.
int normalOf(const GridInput& grid, const Tensor<double>& dual) {
  const Vector<double> normal = normalised(dual[2]);
  for (int axis = 0; axis < 3 && grid.planar; ++axis)
    if (std::abs(normal[axis]) > 1 - 1e-9)
      return axis;
  return grid.planar ? grid.axes[2] : 2;
}

template <class Real>
ChainRule<Real> chainRuleOf(const MappedLattice& lattice, bool planar) {
  const Tensor<double>& dual = lattice.dual;
  ChainRule<Real> rule{};
  for (int axis = 0; axis < (planar ? 2 : 3); ++axis) {
    for (int world = 0; world < 3; ++world)
      rule.toWorld[world][axis] = static_cast<Real>(dual[axis][world]);
    rule.toLaplacian[axis] = static_cast<Real>(dot(dual[axis], dual[axis]));
  }
  for (int axis = 0; axis < 2; ++axis)
    rule.world[axis] = rule.toWorld[0][axis] != 0 ? 0 : rule.toWorld[1][axis] != 0 ? 1 : 2;
  rule.world[2] = 3 - rule.world[0] - rule.world[1];
  rule.plain = !lattice.stretched && rule.world[0] != rule.world[1];
  for (int i = 0; i < 9; ++i)
    rule.plain = rule.plain && (i / 3 == rule.world[i % 3] || rule.toWorld[i / 3][i % 3] == 0);
  return rule;
}

/// Appends one axis of an uneven lattice to the tables, and returns where its index 0 would be.
std::int64_t addAxis(const Domain& domain, const GridInput& grid,
                     const GridInput::Placement& placed, int axis, Mapping& mapping) {
  const Lattice& lattice = *placed.lattice;
  const int own = grid.axes[axis];
  const Extent3 box = placed.keys.refine(grid.edge()).grow(Mapping::padding);
  const int first = box.lo[axis] - placed.toGrid.shift[axis];
  const auto start = static_cast<std::int64_t>(mapping.coordinates.size());
  for (int index = first; index < first + roundUp(box.size(axis), Mapping::padding); ++index) {
    mapping.coordinates.push_back(lattice.coordinate(own, index));
    mapping.thicknesses.push_back(
        (lattice.coordinate(own, index + 1) - lattice.coordinate(own, index - 1)) / 2);
  }
  for (const Lattice::Member& member : lattice.members) {
    const PatchGeometry& patch = domain.store().geometry()[member.patch];
    for (int i = 0;
         i < patch.size[own] && lattice.stretched && patch.thick[own] != 0 && !lattice.flat(own);
         ++i)
      mapping.thicknesses[start + member.extent.lo[own] + i - first] =
          patch.points[own][i + 1] - patch.points[own][i];
  }
  return start - box.lo[axis];
}

/// Fills in the metric along a lattice's axis, and weighs the samples' thicknesses by it.
void addMetric(const CoordinateSystem& system, const GridInput& grid,
               const GridInput::Placement& placed, bool cells, MappedLattice& out,
               Mapping& mapping) {
  const Lattice& lattice = *placed.lattice;
  const int own = system.axisOf(lattice);
  const int axis = out.metricAxis =
      static_cast<int>(std::find(grid.axes.at, grid.axes.at + 3, own) - grid.axes.at);
  const Extent3 box = placed.keys.refine(grid.edge());
  mapping.metrics.resize(mapping.coordinates.size());
  for (int at = box.lo[axis]; at < box.hi[axis]; ++at) {
    const std::int64_t entry = out.table[axis] + at;
    const double* const x = &mapping.coordinates[entry];
    double& thickness = mapping.thicknesses[entry];
    const bool isFirst =
        lattice.flat(own) || (out.halfEnds[axis] != 0 && at == out.samples.lo[axis]);
    const bool isLast =
        lattice.flat(own) || (out.halfEnds[axis] != 0 && at == out.samples.hi[axis] - 1);
    const double below = isFirst ? 0 : cells ? thickness : x[0] - x[-1];
    const double above = isLast ? 0 : cells ? thickness : x[1] - x[0];
    const double weight = system.meanWeight(lattice, x[0] - below / 2, x[0] + above / 2);
    thickness *= weight;
    MetricRow& row = mapping.metrics[entry] = system.rowAt(lattice, at - placed.toGrid.shift[axis]);
    // Other ends reach half a spacing beyond the last sample, but nothing lies beyond the axis.
    const bool endsOnAxis = !system.isSphere() && row.curvature == 0 && (isFirst || isLast);
    row.within = lattice.flat(own) && endsOnAxis ? 1 : endsOnAxis ? weight / 2 : weight;
  }
}

/// Maps a curved lattice: its basis is that of the grid's indices, and a field has its positions.
void mapCurved(const GridInput::Placement& placed, MappedLattice& out) {
  const Lattice::Curved& curved = *placed.lattice->curved;
  out.samples = out.distinct = placed.toGrid(placed.lattice->cycle);
  out.basis = out.dual = Leaf{}.axes;
  out.normal = curved.normal < 0 ? 2 : curved.normal;
  out.mirrored = curved.mirrored != placed.toGrid.mirrors();
}

} // namespace

Mapping::Mapping(const Domain& domain, const GridInput& grid)
    : system(domain.coordinates().kind), north(domain.coordinates().north()) {
  const double whole = wholeVolume(domain);
  volumeUnit = whole * domain.coordinates().volumeUnit(domain.lattices()[0]);
  for (const GridInput::Placement& placed : grid.lattices) {
    const Lattice& lattice = *placed.lattice;
    MappedLattice out{};
    out.firstKey = placed.keys.lo[2];
    out.stretched = lattice.stretched;
    out.uneven = lattice.stretched || system != Coordinates::cartesian;
    out.samples = placed.toGrid(lattice.extent.intersect(lattice.cycle));
    out.distinct = placed.toGrid(lattice.extent.intersect(lattice.distinct()));
    out.regular = domain.coordinates().isSphere()
                      ? placed.toGrid(domain.coordinates().betweenPoles(lattice))
                      : placed.keys.refine(grid.edge());
    out.size = placed.toGrid.reorder(lattice.size());
    out.origin = lattice.anchor;
    out.volume = unitVolume(lattice) / whole;
    const Tensor<double> dual = dualOf(lattice.squaredBasis());
    const Index3 cells = lattice.isMesh ? Index3::filled(1)
                                        : domain.store().geometry()[lattice.members[0].patch].thick;
    for (int axis = 0; axis < 3; ++axis) {
      const int own = grid.axes[axis];
      out.basis[axis] = lattice.basis[own];
      out.dual[axis] = dual[own];
      out.toCoordinate[axis] = lattice.fromAnchor[own] - placed.toGrid.shift[axis];
      out.halfEnds[axis] = cells[own] == 0 && lattice.period[own] == 0 && !lattice.flat(own);
      if (out.uneven)
        out.table[axis] = addAxis(domain, grid, placed, axis, *this);
    }
    if (system != Coordinates::cartesian)
      addMetric(domain.coordinates(), grid, placed, cells != Index3{}, out, *this);
    out.normal = normalOf(grid, out.dual);
    out.mirrored = determinant(out.basis) < 0;
    if (grid.curved)
      mapCurved(placed, out);
    if (grid.graph)
      out.samples = out.distinct = placed.keys.refine(grid.edge());
    out.normal = domain.coordinates().isWrapped ? 2 : out.normal;
    if (lattice.stackAxis >= 0 && !lattice.stretched) // All planes lie where the first does.
      out.basis[2] = {};
    out.inFloat = chainRuleOf<float>(out, grid.planar);
    out.inDouble = chainRuleOf<double>(out, grid.planar);
    lattices.push_back(out);
  }
}

} // namespace eddyline
