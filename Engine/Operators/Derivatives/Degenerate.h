// Valid samples at which a derivative is unknown, and how later stencils come to skip them.
//
// The derivative sweeps give 0 along an axis that has no window. Looking for those samples takes
// only the masks, so it is left to a sweep of its own, which then replaces what they got.
#pragma once

#include "Plan/Program.h"

namespace eddyline {

/// Marks the samples that lack a derivative as degenerate, and takes back the outputs that need it.
struct ThinStencil {
  /// Which of an output's components need the derivative along one of the world's axes.
  enum Need : std::uint8_t { all, asGradient, asCurl, allOfSecond };

  Need needs[StageArgs::maxOutputs] = {};
  int degree = 1;          ///< The highest degree of a derivative among the outputs.
  bool onlyCounts = false; ///< Whether the outputs have their NaN already.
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

/// Appends a sweep of `stencil` to a stage that differentiates.
void markThinSamples(Stage& stage, const ThinStencil& stencil);

/// The operand without the samples that `stencil` drops.
Operand masked(Program& program, Operand operand, MaskStencil stencil);

/// A computed field as a second filter would take it: invalid where it is not finite.
Operand whereFinite(Program& program, int field);

/// The operand without the samples at a sphere's poles, where east and north have no meaning.
Operand withoutPoles(Program& program, Operand operand);

} // namespace eddyline
