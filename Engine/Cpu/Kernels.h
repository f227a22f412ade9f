// Loading and storing on the CPU. Both functions work on the calling thread alone.
#pragma once

#include "Plan/LoadBatch.h"
#include "Plan/StoreTask.h"

namespace eddyline::host {

LoadCounts load(const LoadTarget& target, const LoadBatch& batch);

void store(const StoreTask& task, bool planar);

} // namespace eddyline::host
