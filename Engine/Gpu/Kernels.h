// Loading and storing on the GPU. Both functions queue their work on `stream` and return.
#pragma once

#include "Plan/LoadBatch.h"
#include "Plan/StoreTask.h"

#include <cuda_runtime_api.h>

namespace eddyline::device {

/// Throws unless this build has code that the current GPU can run.
void checkKernelImage();

void load(const LoadTarget& target, const LoadBatch& batch, LoadCounts* counts,
          cudaStream_t stream);

/// `overBus` says that the tasks write straight to pinned host memory.
void store(const StoreTask* tasks, int count, bool planar, bool overBus, cudaStream_t stream);

} // namespace eddyline::device
