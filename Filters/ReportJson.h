#pragma once

#include "Run/Report.h"

namespace eddyline {

/// With the keys that Documentation/Filters.md lists.
std::string ToJson(const Report& report, const std::vector<std::string>& arrays);

} // namespace eddyline
