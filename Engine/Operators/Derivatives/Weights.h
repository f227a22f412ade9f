#pragma once

#include "Operators/Derivatives/Derivatives.h"
#include "Plan/Program.h"

namespace eddyline {

/// Adds the rule's weights for all lattices to the program, in the precision of its input.
DerivativeStencil addWeights(DerivativeRule rule, Program& program);

} // namespace eddyline
