// The CPU's counterparts of the device kernels. Each works on the calling thread alone.
#pragma once

#include "Plan/LoadBatch.h"
#include "Plan/StoreTask.h"

namespace eddyline::host {

LoadCounts load(const LoadTarget& target, const LoadBatch& batch);

void run(const GradientStencil& stencil, const StageArgs& args);
void run(const VortexStencil& stencil, const StageArgs& args);
void run(const LineStencil& stencil, const StageArgs& args);
void run(const WindowStencil& stencil, const StageArgs& args);

void store(const StoreTask& task, bool planar);

} // namespace eddyline::host
