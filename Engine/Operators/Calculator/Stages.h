// From the terms of a graph to the stages of a program.
#pragma once

#include "Operators/Calculator/Parser.h"
#include "Run/Fields.h"
#include "Settings/Accuracy.h"

namespace eddyline::formula {

/// An empty graph, for terms of a program's input 0.
Graph graphFor(const Program& program);

/// Adds the field of the survey of that number, and returns it.
using SurveyField = std::function<int(int number)>;

/// Adds the stages that compute the values, and returns a field for each. Each depth of stencils
/// takes a pointwise stage for their operands, and then their own stages. Last come pointwise
/// stages for the values. `fill` stands in where one needs a derivative that is unknown.
FieldNumbers writeValues(Program& program, Graph& graph, Results values,
                         const AccuracySettings& accuracy, double fill, Use use,
                         const SurveyField& surveyField = {});

} // namespace eddyline::formula
