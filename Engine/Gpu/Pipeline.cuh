// Overlaps the host's copying, the upload, the kernels and the download of one pass.
//
//     threads  | pack  0 | pack  3 | ...     Each round has a slot: pinned memory, a copy on
//              | pack  1 | pack  4 | ...     the device, and room for gathered results. The slot
//              | pack  2 | pack  5 | ...     is free again when its results are on the host.
//     upload             | 0 | 1 | 2 | 3 |
//     kernels                | 0 | 1 | 2 |
//     download                   | 0 | 1 |
#pragma once

#include "Grid/DeviceContext.cuh"
#include "Plan/Schedule.h"
#include "Plan/StoreBatch.h"
#include "Platform/HostMemory.h"

namespace eddyline {

bool isPinned(const std::byte* memory);

/// Pins host memory, unless it is pinned already. Returns whether kernels can write to it.
bool pinHostMemory(HostMemory& memory, int device, int threads);

/// One pass, with all its fields allocated.
struct PassOnDevice {
  const Job& job;
  const Pass& pass;
  const PassFields& blocks;
  LoadCounts* counts; ///< Null if the input is in its blocks already.
  Extremes* extremes; ///< The device's copy of Job::extremes, or null.
  FindResident findResident;
  const std::map<const Patch*, Segment>& listed; ///< As Staging::listed.
  std::function<void(double)> progress;
};

class Pipeline {
public:
  static constexpr int maxSlots = 20;

  explicit Pipeline(DeviceContext context) : context_(std::move(context)) {}

  /// Runs a pass with at most `stagingBytes` of device staging, and waits for all its results.
  JobReport run(const PassOnDevice& work, int roundBlocks, std::size_t stagingBytes);

  /// Frees the device staging that is kept for the next pass. Returns whether there was any.
  bool releaseStaging() { return std::exchange(deviceSlots_, {}).size() > 0; }

private:
  struct Slot {
    std::byte* pinned;
    std::byte* uploaded;
    std::byte* gathered;
    cudaEvent_t done;
  };
  struct Packed {
    LoadBatch load;
    StoreBatch store;
    Staging upload;
    Staging download;
  };

  void pack(const PassOnDevice& work, const Round& round, Packed& packed) const;
  void queue(const PassOnDevice& work, const Round& round, const Packed& packed, const Slot& slot,
             cudaStream_t download);

  DeviceContext context_;
  Stream upload_ = makeStream();
  /// Two streams, so that the bus is not idle between one round's downloads and the next one's.
  Stream downloads_[2] = {makeStream(), makeStream()};
  Event handover_ = makeEvent();
  std::vector<Event> done_;
  std::set<const std::byte*> pinned_; ///< The arrays of this pass that need no staging.
  std::unique_ptr<HostMemory> hostSlots_;
  Buffer<std::byte> deviceSlots_;
};

} // namespace eddyline
