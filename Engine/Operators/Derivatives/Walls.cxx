#include "Operators/Derivatives/Walls.h"

namespace eddyline {
namespace {

void checkWalls(const Domain& domain) {
  const WallOptions& walls = domain.walls();
  if (walls.distance >= 0 && domain.inputs()[walls.distance].components != 1)
    fail("WallDistance has ", domain.inputs()[walls.distance].components,
         " components. Choose a scalar.");
  for (int face = 0; face < 6; ++face)
    if (walls.faces[face] != 0 && (domain.isPeriodic(face / 2) || domain.isFlat(face / 2)))
      fail("WallFaces has a wall across ", "xyz"[face / 2], ", but the input is ",
           domain.isFlat(face / 2) ? "flat" : "periodic", " along that axis. Take the wall away.");
  for (const Lattice& lattice : domain.lattices())
    if (domain.towerOf(lattice) != nullptr ? domain.isStaggered() : domain.hasLevels())
      fail("Stencils do not read across these levels, whose borders would so look like walls. Take "
           "one level with Extract Block, or do without walls.");
}

/// The box around a lattice, or around all levels of its tower, in the lattice's indices.
Extent3 boxOf(const Domain& domain, const Lattice& lattice) {
  Extent3 box = lattice.extent;
  const Tower* const tower = domain.towerOf(lattice);
  for (std::size_t level = 0; tower != nullptr && level < tower->levels.size(); ++level)
    if (&domain.lattices()[tower->levels[level].lattice] == &lattice) {
      const std::optional<Lattice> hull = tower->hull(domain.lattices(), level);
      if (!hull)
        fail("Walls need levels that are evenly spaced, or that each span the domain. Take one "
             "level with Extract Block.");
      box = box.enclose(hull->extent);
    }
  for (int axis = 0; axis < 3; ++axis)
    if (lattice.period[axis] > 0 || domain.isPeriodic(axis))
      box = box.grow(Index3::along(axis, maxAxisSamples));
  return box;
}

} // namespace

WallLayout addWalls(Program& program) {
  const Domain& domain = program.domain;
  const GridInput& grid = program.grid;
  const WallOptions& walls = domain.walls();
  checkWalls(domain);
  // A block of gaps must not look like a solid. Distances and positions matter within solids too.
  program.unusable = walls.distance >= 0 || grid.curved ? unsetState : wallState;

  std::vector<WalledLattice> lattices;
  Boxes boxes;
  for (const GridInput::Placement& placed : grid.lattices) {
    const Lattice& lattice = *placed.lattice;
    WalledLattice& walled = lattices.emplace_back();
    walled.firstBox = static_cast<int>(boxes.size());
    walled.ofCells =
        domain.isStaggered() || domain.store().geometry()[lattice.members[0].patch].ofCells;
    const std::size_t end =
        &placed == &grid.lattices.back() ? grid.patches.size() : (&placed + 1)->firstPatch;
    for (std::size_t patch = placed.firstPatch; patch < end && grid.curved; ++patch)
      boxes.push_back(grid.patches[patch].extent);
    if (!grid.curved)
      boxes.push_back(placed.toGrid(boxOf(domain, lattice)));
    walled.endBox = static_cast<int>(boxes.size());
    for (int face = 0; face < 6; ++face) {
      const int own = placed.toGrid.axes[face / 2];
      const int falls = !grid.curved && lattice.basis[own][own] < 0 ? 1 : 0;
      walled.isWall[face / 2][face % 2] = walls.faces[2 * own + (face % 2 ^ falls)] != 0;
    }
  }
  return {walls.atMasks, walls.distance, program.addTable(lattices.data(), lattices.size()),
          program.addTable(boxes.data(), boxes.size()), addCellFaces(program)};
}

} // namespace eddyline
