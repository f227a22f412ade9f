// What the operators and functions of a formula make of scalars, vectors and tensors. Errors are
// clauses, to follow a place in the text.
#pragma once

#include "Operators/Calculator/Graph.h"
#include "Plan/Program.h"

namespace eddyline::formula {

/// One term, three, or a tensor's nine by rows. An array with another number can only be indexed.
using Value = Terms;

/// Component by component, where a scalar goes with each.
Value each(Op op, const std::vector<Value>& operands);

/// The parts, one after another. Two numbers become a vector as those of a velocity do.
Value vectorOf(const std::vector<Value>& parts, const Program& program);

/// The operator @.
Value product(const Value& a, const Value& b);

Value indexed(const Value& value, const std::vector<Value>& indices);

std::vector<std::string> functionNames();

/// Calls the function of that name, which has to exist.
Value call(const std::string& name, const std::vector<Value>& arguments, const Program& program);

} // namespace eddyline::formula
