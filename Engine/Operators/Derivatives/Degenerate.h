// Valid samples at which a derivative is unknown, and how later stencils come to skip them.
//
// The derivative sweeps give 0 along an axis that has no window. Looking for those samples takes
// only the masks, so it is left to a sweep of its own, which then replaces what they got.
#pragma once

#include "Operators/Derivatives/Derivatives.h"
#include "Plan/Program.h"

namespace eddyline {

/// Marks the samples that lack a derivative as degenerate, and takes back the outputs that need it.
struct ThinStencil {
  /// Which of an output's components need the derivative along one of the world's axes.
  enum Need : std::uint8_t { all, asGradient, asCurl, allOfSecond };

  Need needs[StageArgs::maxOutputs] = {};
  int degree = 1;          ///< The highest degree of a derivative among the outputs.
  bool onlyCounts = false; ///< Whether the outputs have their NaN already.

  /// The samples at which a component of an output needs a missing derivative. `unknown` has the
  /// samples without a first derivative, and `found` those that lack any derivative.
  EDDYLINE_HD std::uint32_t lost(int output, int component, ThinRow unknown,
                                 std::uint32_t found) const {
    const std::uint32_t x = unknown.along[0], y = unknown.along[1], z = unknown.along[2];
    const int axis = component % 3;
    const std::uint32_t along = axis == 0 ? x : axis == 1 ? y : z;
    const std::uint32_t across = axis == 0 ? y | z : axis == 1 ? x | z : x | y;
    const Need need = needs[output];
    return need == asGradient ? along
           : need == asCurl   ? across
           : need == all      ? along | across
                              : found;
  }
};

/// Writes a mask of the samples that are left.
struct MaskStencil {
  bool dropsNonFinite; ///< Drops samples at which a component of the input is not finite.
  bool dropsPoles;
  bool marksDegenerate; ///< Whether the dropped samples count as degenerate.
};

template <class Context>
void sweep(const Context& context, const ThinStencil& stencil, const StageArgs& args);
template <class Context>
void sweep(const Context& context, const MaskStencil& stencil, const StageArgs& args);

/// The operand without the samples that `stencil` drops.
Operand masked(Program& program, Operand operand, MaskStencil stencil);

/// A computed field as a second filter would take it: invalid where it is not finite.
Operand whereFinite(Program& program, int field);

/// The operand without the samples at a sphere's poles, where east and north have no meaning.
Operand withoutPoles(Program& program, Operand operand);

} // namespace eddyline
