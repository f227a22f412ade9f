// How the results of a few strips get to the host.
//
// The copy engine is the fastest way, but each copy costs microseconds. So large boxes are gathered
// on the device and copied, and for the rest one launch writes straight to pinned host memory.
#pragma once

#include "Plan/LoadBatch.h"
#include "Plan/StoreTask.h"

namespace eddyline {

struct StoreBatch {
  /// The first `gathered` tasks write to device memory, and the next `direct` to pinned host
  /// memory.
  const StoreTask* tasks;
  int gathered, direct;
  std::vector<RowsCopy> copies; ///< Copies to the host, to be made after the `gathered` tasks.
  std::size_t sampleBytes;
};

/// Packs the store tasks of `strips` into `upload`. They gather into `download`, on the device.
StoreBatch packStore(const Job& job, const Pass& pass, StripRange strips,
                     const std::vector<FieldRef>& fields, Staging& upload, Staging& download);

} // namespace eddyline
