#pragma once

#include "Operators/Calculator/Tokens.h"
#include "Operators/Derivatives/DerivativeRule.h"
#include "Plan/Program.h"

namespace eddyline {

/// Formulas of input 0. Each depth of stencils takes a pointwise stage for their operands, and then
/// their own stages. Last come pointwise stages for the results.
class Calculator {
public:
  DerivativeRule rule;
  double time = 0;
  double fill = NAN; ///< The result where it needs a derivative that is unknown.
  /// The arrays that make up input 0, with their numbers of components.
  std::vector<std::pair<std::string, int>> arrays;
  std::vector<std::string> otherNames; ///< To suggest in place of an unknown one.

  explicit Calculator(const std::string& expression) : tokens_(formula::tokensOf(expression)) {}

  /// Those of the names that the formulas read.
  std::vector<std::string> arraysAmong(const std::vector<std::string>& names) const;
  bool readsPositions() const;

  void write(Program& program) const;

private:
  std::vector<formula::Token> tokens_;
};

} // namespace eddyline
