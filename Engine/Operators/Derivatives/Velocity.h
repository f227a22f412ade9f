#pragma once

#include "Operators/Derivatives/Degenerate.h"

namespace eddyline {

/// Divides each component of the input by the field `divisor`.
struct QuotientStencil {
  int divisor;
};

template <class Context>
void sweep(const Context& context, const QuotientStencil& stencil, const StageArgs& args);

/// Input 0; or if that is a momentum, a new field with its quotient by the density.
Operand addVelocity(Program& program);

} // namespace eddyline
