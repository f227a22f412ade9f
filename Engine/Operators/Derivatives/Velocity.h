#pragma once

#include "Operators/Derivatives/Degenerate.h"
#include "Settings/Accuracy.h"
#include "Settings/Flow.h"

namespace eddyline {

/// Divides each component of the input by the field `divisor`.
struct QuotientStencil {
  int divisor;
};

template <class Context>
void sweep(const Context& context, const QuotientStencil& stencil, const StageArgs& args);

/// A field to differentiate. If it came from the faces of cells, `strains` is ToCentres' output 1.
struct Differentiable : Operand {
  int strains = -1;

  Differentiable(int ofField) : Operand(ofField) {}
  Differentiable(Operand operand, int itsStrains = -1) : Operand(operand), strains(itsStrains) {}
};

/// Makes input 0 a velocity at the samples, with components along x, y and z.
class Velocity {
public:
  Velocity(const FlowSettings& flow, const AccuracySettings& accuracy)
      : flow_(flow), rule_{accuracy.order, accuracy.edgeOrder} {}

  /// How many samples away the input matters, unless only its arrays' sizes make it staggered.
  int reach() const;

  /// Whether the components are given in a way that only a lattice has.
  bool followsGrid() const {
    return flow_.staggering != FlowSettings::Staggering::none || flow_.alongGridLines;
  }

  /// Input 0 itself, unless it is a momentum, is staggered, or points along a curved grid's lines.
  Differentiable write(Program& program) const;

private:
  Differentiable atSamples(Program& program) const;
  Differentiable toCentres(Program& program, bool isStaggered) const;

  FlowSettings flow_;
  DerivativeRule rule_;
};

} // namespace eddyline
