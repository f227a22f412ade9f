// Lets every filter take a table, as the rectilinear grid that its rows lie on.
#pragma once

#include "Front/Filter.h"

namespace eddyline {

/// As Filter::execute(), which front ends call through this. If the input is a table, nothing goes
/// to `data.receive`. The outcome then has a grid, which unless the filter makes its own is the
/// table's. Rank 0 gets that grid's coordinates, columns and results among the products, unless the
/// output is a surface.
Outcome executeOnAnyInput(const Filter& filter, const Host& host, const Dataset& data);

} // namespace eddyline
