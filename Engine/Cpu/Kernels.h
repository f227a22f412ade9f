// Loading and storing on the CPU. The functions work on the calling thread alone.
#pragma once

#include "Plan/LoadBatch.h"
#include "Plan/StoreTask.h"

namespace eddyline::host {

LoadCounts load(const LoadTarget& target, const LoadBatch& batch);

/// `extremes` are those of the job, or null.
void store(const StoreTask& task, bool planar, Extremes* extremes);

/// Stores the results of a listed patch that lie in one strip, given the program's `fields`.
void scatter(const Job& job, const Patch& patch, const Strip& strip,
             const std::vector<FieldRef>& fields);

} // namespace eddyline::host
