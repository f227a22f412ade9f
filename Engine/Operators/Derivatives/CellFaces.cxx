#include "Operators/Derivatives/CellFaces.h"

namespace eddyline {
namespace {

/// The faces that are known along an axis, in the lattice's coordinates and sorted.
std::vector<double> facesAlong(const Domain& domain, const Lattice& lattice, int axis) {
  std::vector<double> faces;
  if (!lattice.stretched)
    return faces;
  for (const double face : domain.givenFaces(axis))
    faces.push_back(face * lattice.basis[axis][axis]);
  for (const Lattice::Member& member : lattice.members)
    if (const PatchGeometry& patch = domain.store().geometry()[member.patch];
        patch.thick[axis] != 0)
      faces.insert(faces.end(), patch.points[axis].begin(), patch.points[axis].end());
  std::sort(faces.begin(), faces.end());
  return faces;
}

/// How far a wall at the end of an axis lies beyond the last sample, if the samples are the centres
/// of cells whose widths change smoothly. Each spacing is the mean of two widths.
double wayToWall(const Lattice& lattice, int axis, int last, int side) {
  const auto spacing = [&](int k) {
    return lattice.coordinate(axis, last - side * k) -
           lattice.coordinate(axis, last - side * (k + 1));
  };
  const double width = (7 * spacing(0) - 4 * spacing(1) + spacing(2)) / 4;
  return spacing(0) * std::clamp(width / spacing(0), 0.25, 1.5) / 2;
}

} // namespace

std::size_t addCellFaces(Program& program) {
  const GridInput& grid = program.grid;
  const CoordinateSystem& system = program.domain.coordinates();
  std::vector<CellFaces> cells(grid.mapping.coordinates.size());
  for (std::size_t number = 0; number < grid.lattices.size(); ++number) {
    const Lattice& lattice = *grid.lattices[number].lattice;
    const MappedLattice& mapped = grid.mapping.lattices[number];
    const Extent3 box = grid.lattices[number].keys.refine(grid.edge());
    for (int axis = 0; axis < 3 && mapped.uneven; ++axis) {
      const int own = grid.axes[axis], period = lattice.period[own];
      const std::vector<double> faces = facesAlong(program.domain, lattice, own);
      const auto breadthAt = [&](double coordinate) {
        if (system.isCartesian() || axis != mapped.metricAxis)
          return 1.0;
        const double height = system.heightAt(lattice, coordinate);
        return system.isSphere() ? std::cos(height * radiansPerDegree) : height;
      };
      for (int at = box.lo[axis]; at < box.hi[axis]; ++at) {
        int index = at - grid.lattices[number].toGrid.shift[axis];
        if (period > 0)
          index = lattice.cycle.lo[own] + floorMod(index - lattice.cycle.lo[own], period);
        const double x = lattice.coordinate(own, index);
        const auto above = std::upper_bound(faces.begin(), faces.end(), x);
        CellFaces& cell = cells[mapped.table[axis] + at];
        cell.breadth = breadthAt(x);
        for (int side = 0; side < 2; ++side) {
          const double toNext = lattice.coordinate(own, index + 2 * side - 1) - x;
          const bool isKnown = above != (side == 0 ? faces.begin() : faces.end());
          const bool isAtWall =
              lattice.stretched && lattice.extent.size(own) > 3 &&
              index == (side == 0 ? lattice.extent.lo[own] : lattice.extent.hi[own] - 1) &&
              program.domain.walls().faces[2 * own + (side ^ (lattice.basis[own][own] < 0))] != 0;
          const double toFace = isKnown    ? above[side - 1] - x
                                : isAtWall ? wayToWall(lattice, own, index, 2 * side - 1)
                                           : HUGE_VAL;
          cell.offsets[side] = std::abs(toFace) < std::abs(toNext) ? toFace : toNext / 2;
          cell.breadths[side] = breadthAt(x + cell.offsets[side]);
        }
      }
    }
  }
  return program.addTable(cells.data(), cells.size());
}

} // namespace eddyline
