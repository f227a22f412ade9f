// Views of results that lie in no space: profiles, spectra and distributions.
#pragma once

#include <QStringList>

#include <vector>

class pqPipelineFilter;
class pqPipelineSource;
class pqView;

namespace eddyline {

struct Curve {
  QString series; ///< The chart's name for a component of an array.
  QString label;
};

/// Opens a line chart of some curves over the array `across`.
pqView* AddChart(pqPipelineSource* source, const QString& across, const QString& label,
                 const QString& title, const std::vector<Curve>& curves);

/// The variables along the axes of a spectrum or of bins; none for any other output.
QStringList VariablesOf(pqPipelineFilter* filter);

/// Gives such an output a view of its own, and `previous` its input back. Returns false if there
/// are no values yet.
bool ShowVariables(pqPipelineFilter* filter, pqView* previous);

} // namespace eddyline
