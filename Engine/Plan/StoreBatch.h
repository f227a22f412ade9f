// How the results of a few strips get to the host.
//
// The copy engine is the fastest way, but each copy costs microseconds. So large boxes are gathered
// on the device and copied, and for the rest one launch writes straight to pinned host memory.
#pragma once

#include "Plan/LoadBatch.h"
#include "Plan/StoreTask.h"

namespace eddyline {

struct StoreBatch {
  struct Tasks {
    const StoreTask* data;
    int count;
  };
  Tasks gathered;               ///< These write to the device.
  Tasks direct;                 ///< These write to the host.
  std::vector<RowsCopy> copies; ///< To be made after `gathered`.
  std::size_t sampleBytes;
};

/// The tasks go into `upload`, and what is gathered into `download`, which is on the device.
StoreBatch packStore(const Job& job, const Pass& pass, StripRange strips,
                     const std::vector<FieldRef>& fields, Staging& upload, Staging& download);

} // namespace eddyline
