// Loading and storing on the CPU. Both functions work on the calling thread alone.
#pragma once

#include "Plan/LoadBatch.h"
#include "Plan/StoreTask.h"

namespace eddyline::host {

LoadCounts load(const LoadTarget& target, const LoadBatch& batch);

/// `extremes` are those of the job, or null.
void store(const StoreTask& task, bool planar, Extremes* extremes);

} // namespace eddyline::host
