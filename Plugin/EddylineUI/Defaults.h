// What a filter starts with when a user places it, so that Apply alone gives a result.
#pragma once

#include <QStringList>

class pqPipelineFilter;

namespace eddyline {

/// Chooses the filter's arrays, and gives it the mask and the domain of an Eddyline filter before
/// it. `inputResults` are the arrays that the earlier filter adds, with the preferred one first.
void SetDefaults(pqPipelineFilter* filter, const QStringList& inputResults);

} // namespace eddyline
