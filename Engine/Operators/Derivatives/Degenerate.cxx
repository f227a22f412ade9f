#include "Operators/Derivatives/Degenerate.h"

namespace eddyline {

Operand masked(Program& program, Operand operand, MaskStencil stencil) {
  const int mask = program.addField({{1, ScalarType::uint8}});
  program.addSweep(stencil, {}, operand, {mask});
  return {operand.field, mask, operand.isZeroAtWalls};
}

Operand whereFinite(Program& program, int field) {
  return masked(program, field, {true, false, false});
}

Operand withoutPoles(Program& program, Operand operand) {
  const std::vector<MappedLattice>& lattices = program.grid.mapping.lattices;
  const bool hasPoles = std::any_of(lattices.begin(), lattices.end(), [](const auto& lattice) {
    return !lattice.regular.contains(lattice.samples);
  });
  return hasPoles ? masked(program, operand, {false, true, true}) : operand;
}

} // namespace eddyline
