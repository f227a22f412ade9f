// An operator is a function from fields to fields: write(program, operand, use) adds the stages
// that compute its outputs, and returns their numbers in the program.
#pragma once

#include "Plan/Program.h"

namespace eddyline {

using FieldNumbers = std::vector<int>;

/// Who reads an operator's outputs: the caller as arrays on its leaves, a sink, or later stages.
enum class Use { results, sink, stages };

/// Outputs have the precision of the run's results, unless later stages go on computing with them.
inline ScalarType outputType(const Program& program, Operand operand, Use use) {
  return use == Use::stages ? program.fields[operand.field].type
                            : program.domain.inputs()[0].resultType;
}

inline int addOutput(Program& program, const FieldSpec& spec, Use use) {
  return use == Use::results ? program.addResult(spec) : program.addField(spec);
}

} // namespace eddyline
