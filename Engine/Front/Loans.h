// Results that a caller holds by their address alone, as VTK's arrays and C programs do.
#pragma once

#include "Run/Run.h"

namespace eddyline {

/// Keeps the result's memory until its `data` is given back.
void lend(const ResultArray& result);

/// Any thread may call this, also after the engine has gone. Memory that was not lent is freed as
/// that of malloc(): a VTK array that allocates anew keeps its free function.
void giveBack(void* data);

} // namespace eddyline
