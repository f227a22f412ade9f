#include "Domain/Placement.h"

namespace eddyline {
namespace {

/// Of one unit of coordinates along each axis.
double unitVolume(const Lattice& lattice) {
  return std::abs(determinant(lattice.squaredSteps()));
}

/// The coordinate of an index at most one outside `samples`, as GeometryView gives it.
double continuedCoordinate(const Lattice& lattice, const Extent3& samples, int axis, int index) {
  const int inside = std::clamp(index, samples.lo[axis], samples.hi[axis] - 1);
  if (index == inside || lattice.period[axis] > 0 || samples.size(axis) == 1)
    return lattice.coordinate(axis, index);
  return 2 * lattice.coordinate(axis, inside) - lattice.coordinate(axis, 2 * inside - index);
}

void addThicknesses(const Domain& domain, const Lattice& lattice, const Extent3& samples, int axis,
                    std::vector<double>& table) {
  const auto first = static_cast<std::ptrdiff_t>(table.size()) - samples.lo[axis];
  for (int index = samples.lo[axis]; index < samples.hi[axis]; ++index)
    table.push_back((continuedCoordinate(lattice, samples, axis, index + 1) -
                     continuedCoordinate(lattice, samples, axis, index - 1)) /
                    2);
  for (const Lattice::Member& member : lattice.members) {
    const PatchGeometry& patch = domain.store().geometry()[member.patch];
    for (int i = 0; i < patch.size[axis] && patch.thick[axis] != 0 && !lattice.flat(axis); ++i)
      if (const int index = member.extent.lo[axis] + i;
          index >= samples.lo[axis] && index < samples.hi[axis])
        table[first + index] = patch.points[axis][i + 1] - patch.points[axis][i];
  }
}

} // namespace

Geometry describeGeometry(const Domain& domain, const GridInput& grid) {
  double whole = 0;
  for (const Lattice& lattice : domain.lattices()) {
    const Extent3 samples = lattice.extent.intersect(lattice.cycle);
    double volume = unitVolume(lattice);
    for (int axis = 0; axis < 3; ++axis)
      volume *= continuedCoordinate(lattice, samples, axis, samples.hi[axis]) -
                continuedCoordinate(lattice, samples, axis, samples.lo[axis] - 1);
    whole += volume;
  }

  Geometry geometry;
  for (const GridInput::Placement& placed : grid.lattices) {
    const Lattice& lattice = *placed.lattice;
    const Extent3 samples = lattice.extent.intersect(lattice.cycle);
    Extent3 distinct = samples;
    for (int axis = 0; axis < 3; ++axis)
      if (lattice.period[axis] > 0)
        distinct = distinct.split(axis, lattice.cycle.lo[axis] + lattice.period[axis]).lower;
    PlacedLattice out{placed.keys.lo[2],
                      placed.lift,
                      grid.place(placed, samples),
                      grid.place(placed, distinct),
                      lattice.origin,
                      {},
                      {},
                      unitVolume(lattice) / whole,
                      false,
                      lattice.stretched,
                      {}};
    const Tensor<double> dual = dualOf(lattice.squaredSteps());
    for (int axis = 0; axis < 3; ++axis) {
      const int own = grid.axes[axis];
      out.steps[axis] = lattice.steps[own];
      out.dual[axis] = dual[own];
      out.table[axis] =
          static_cast<std::int64_t>(geometry.coordinates.size()) + 1 - out.samples.lo[axis];
      for (int index = samples.lo[own] - 1; index <= samples.hi[own] && lattice.stretched; ++index)
        geometry.coordinates.push_back(continuedCoordinate(lattice, samples, own, index));
      if (lattice.stretched)
        addThicknesses(domain, lattice, samples, own, geometry.coordinates);
    }
    out.mirrored = determinant(out.steps) < 0;
    geometry.lattices.push_back(out);
  }
  return geometry;
}

} // namespace eddyline
