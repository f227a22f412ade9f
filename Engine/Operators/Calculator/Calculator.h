#pragma once

#include "Operators/Calculator/Tokens.h"
#include "Run/Fields.h"
#include "Settings/Accuracy.h"

namespace eddyline {

/// Lines of formulas of the arrays that make up input 0.
struct Calculator {
  std::vector<formula::Token> tokens;
  std::vector<std::pair<std::string, int>> arrays; ///< Each with its number of components.
  std::vector<std::string> otherNames = {};        ///< To suggest in place of an unknown name.
  AccuracySettings accuracy = {};
  double time = 0;
  double fill = NAN; ///< The result where a formula needs a derivative that is unknown.

  /// Returns a field for each name that the formulas define, unless it starts with an underscore.
  FieldNumbers write(Program& program, Use use) const;
};

} // namespace eddyline
