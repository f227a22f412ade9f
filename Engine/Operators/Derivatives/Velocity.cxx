#include "Operators/Derivatives/Velocity.h"

namespace eddyline {

Operand addVelocity(Program& program) {
  if (!program.domain.hasDensity())
    return 0;
  const int density = static_cast<int>(program.domain.inputs().size()) - 1;
  const int velocity = program.addField(program.fields[0]);
  program.addSweep(QuotientStencil{density}, {}, 0, {velocity}).alsoReads = {density};
  return masked(program, velocity, {true, false, true});
}

} // namespace eddyline
