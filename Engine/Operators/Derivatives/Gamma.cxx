#include "Operators/Derivatives/Gamma.h"

namespace eddyline {
namespace {

GammaStencil::Plane planeOf(const MappedLattice& lattice, bool curved, int components) {
  const Tensor<double> world = Leaf{}.axes;
  Vector<double> normal = curved ? world[lattice.normal] : normalised(lattice.dual[2]);
  int main = 0;
  for (int axis = 1; axis < 3; ++axis)
    main = std::abs(normal[axis]) > std::abs(normal[main]) ? axis : main;
  normal = normal * (normal[main] < 0 ? -1.0 : 1.0);

  GammaStencil::Plane plane{};
  plane.inWorld[0] = normalised(cross(world[(main + 2) % 3], normal));
  plane.inWorld[1] = cross(normal, plane.inWorld[0]);
  for (int i = 0; i < 2 * components; ++i) {
    const int c = i / 2;
    plane.inField[i % 2][c] =
        plane.inWorld[i % 2][components == 2 && c >= lattice.normal ? c + 1 : c];
  }
  return plane;
}

} // namespace

void addGammas(Program& program, Operand velocity, int radius, const std::vector<int>& outputs) {
  for (const Lattice& lattice : program.domain.lattices())
    if (!lattice.flat(0) && !lattice.flat(1) && !lattice.flat(2))
      fail("Gamma1 and Gamma2 are defined on a plane, and the input is a volume. Take one layer "
           "with Extract Subset.");
    else if (program.domain.coordinates().isWrapped)
      fail("Gamma1 and Gamma2 take a globe only as an image or a rectilinear grid. Interpolate to "
           "one, or choose 'Okubo-Weiss'.");
    else if (lattice.curved && lattice.curved->normal < 0)
      fail("Gamma1 and Gamma2 need a curvilinear sheet to lie across x, y or z, and this one is "
           "curved or tilted. Turn it with Transform.");

  std::vector<GammaStencil::Plane> planes;
  for (const MappedLattice& lattice : program.grid.mapping.lattices)
    planes.push_back(
        planeOf(lattice, program.grid.curved, program.fields[velocity.field].components));
  program.addSweep(GammaStencil{radius, program.addTable(planes.data(), planes.size())},
                   program.grid.toGrid(Index3::filled(radius)), velocity, outputs);
}

} // namespace eddyline
