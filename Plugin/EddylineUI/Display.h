// Sets up a view so that an Eddyline filter's result can be seen in it.
#pragma once

#include <QString>

class pqPipelineFilter;
class pqView;

namespace eddyline {

/// Colours a filter by one of its arrays. As the `first` result, lines on a plane are drawn over
/// the input instead. False if `view` does not show the filter, or if that lacks the array.
bool ShowResult(pqPipelineFilter* filter, const QString& array, pqView* view, bool first);

} // namespace eddyline
