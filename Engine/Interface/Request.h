// Which time and which part of its input a filter needs. All front ends leave that to this file.
#pragma once

#include "Front/Filter.h"
#include "Interface/eddyline_c.h"

namespace eddyline {

/// Null if a property is wrong. Running the filter reports that, on all ranks.
std::unique_ptr<Filter> tryToMakeFilter(Properties properties);

/// Without a filter, the plan is that for one that reads only the sample itself.
eddyline_plan planRequest(const Filter* filter, const eddyline_request& request);

} // namespace eddyline
