#pragma once

#include "Operators/Calculator/Functions.h"
#include "Operators/Calculator/Tokens.h"

namespace eddyline::formula {

using Results = std::vector<std::pair<std::string, Value>>;

/// Adds the statements' terms to the graph, and returns the values that become arrays. `names` are
/// known from the start. The `others` are only suggested in place of an unknown one.
Results parse(const std::vector<Token>& tokens, std::map<std::string, Value> names,
              const std::vector<std::string>& others, Graph& graph, const Program& program);

/// The names that are read before any statement gives them a value.
std::set<std::string> freeNames(const std::vector<Token>& tokens);

} // namespace eddyline::formula
