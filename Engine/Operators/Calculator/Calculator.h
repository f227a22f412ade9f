#pragma once

#include "Operators/Calculator/Parser.h"
#include "Run/Run.h"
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
  formula::Findings findings = {};
  std::map<int, BlockGrid<3>> potentials = {}; ///< By the numbers of their surveys.

  /// Collective. Does all surveys of the formulas, which has to come before write().
  void survey(Run& run);

  /// Returns a field for each name that the formulas define, unless it starts with an underscore.
  FieldNumbers write(Program& program, Use use) const;

  /// Takes a graph and the formulas' results, and gives the values to write in their place.
  using Choice = std::function<formula::Results(const formula::Graph&, formula::Results)>;
  FieldNumbers write(Program& program, Use use, const Choice& choose) const;
};

} // namespace eddyline
