// Sets up a view so that an Eddyline filter's result can be seen in it.
#pragma once

#include <QString>

class pqPipelineFilter;
class pqView;

namespace eddyline {

/// Colours a filter by one of its arrays. If this is its `first` result, lines on a plane are drawn
/// over the input instead. Returns false if `view` does not show the filter, or `array` is missing.
bool ShowResult(pqPipelineFilter* filter, const QString& array, pqView* view, bool first);

} // namespace eddyline
