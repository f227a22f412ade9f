#pragma once

#include "Operators/Calculator/Functions.h"
#include "Operators/Calculator/Tokens.h"

namespace eddyline::formula {

using Results = std::vector<std::pair<std::string, Value>>;

/// What a name stands for.
struct Variable {
  Value value;
  Terms components; ///< As an array stores them, which for two or six is not as `value` has them.

  Variable(const Value& all = {}) : value(all), components(all) {}
};

/// Adds the statements' terms to the graph, and returns the values that become arrays. `names` are
/// known from the start. The `others` are only suggested in place of an unknown one.
Results parse(const std::vector<Token>& tokens, std::map<std::string, Variable> names,
              const std::vector<std::string>& others, Graph& graph, const Program& program);

/// Those of `names` that are read, whole or by component, before a statement gives them a value.
std::set<std::string> namesRead(const std::vector<Token>& tokens,
                                const std::set<std::string>& names);

} // namespace eddyline::formula
