// Loading and storing on the GPU. The functions queue their work on `stream` and return.
#pragma once

#include "Plan/LoadBatch.h"
#include "Plan/StoreTask.h"

#include <cuda_runtime_api.h>

namespace eddyline::device {

/// Throws unless this build has code that the current GPU can run.
void checkKernelImage();

void load(const LoadTarget& target, const LoadBatch& batch, LoadCounts* counts,
          cudaStream_t stream);

/// Sets DenseArgs::invalid to the samples that the selectors of the only `segment` rule out.
void maskDense(const Segment* segment, const DenseArgs& args, cudaStream_t stream);

/// Widens `extremes`, the device's copy of Job::extremes, by the values that the tasks store.
void addExtremes(const StoreTask* tasks, int count, bool planar, Extremes* extremes,
                 cudaStream_t stream);

/// `overBus` says that the tasks write straight to pinned host memory.
void store(const StoreTask* tasks, int count, bool planar, bool overBus, cudaStream_t stream);

} // namespace eddyline::device
