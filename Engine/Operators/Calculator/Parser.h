#pragma once

#include "Operators/Calculator/Functions.h"
#include "Operators/Calculator/Tokens.h"

namespace eddyline::formula {

using Results = std::vector<std::pair<std::string, Value>>;

/// What a name stands for.
struct Variable {
  Value value;
  Terms components; ///< In the array's order, unlike `value` if there are two or six.

  Variable(const Value& all = {}) : value(all), components(all) {}
};

/// Adds the statements' terms to the graph, and returns the values that become arrays. `names` are
/// known from the start. The `others` are names that are only suggested in place of an unknown one.
Results parse(const std::vector<Token>& tokens, std::map<std::string, Variable> names,
              const std::vector<std::string>& others, Graph& graph, const Program& program);

/// The `names` that the formula reads, whole or by component, before it assigns to them.
std::set<std::string> namesRead(const std::vector<Token>& tokens,
                                const std::set<std::string>& names);

} // namespace eddyline::formula
