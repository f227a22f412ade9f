// A job whose arrays and results are on the GPU. Its samples are one box, so nothing is planned for
// each block: stages with a dense sweep need no blocks, and for others one launch loads them all.
#pragma once

#include "Gpu/CallersArrays.cuh"
#include "Plan/Occupancy.h"

#include <optional>

namespace eddyline {

class DenseJobs {
public:
  /// Scratch memory comes from the `spares`.
  DenseJobs(DeviceContext context, std::shared_ptr<FieldPool> spares)
      : context_(std::move(context)), spares_(std::move(spares)) {}

  /// Runs the job without blocks if all of its stages can, and `makeRoom(bytes)` succeeds. Or else
  /// it returns nothing.
  std::optional<JobReport> runInPlace(const Job& job, const CallersPatches& patches,
                                      const std::function<bool(std::size_t)>& makeRoom);

  /// Every block of the box around the patches.
  std::shared_ptr<const Occupancy> occupancyOf(const Program& program);
  /// The blocks of a pass, with room for their masks.
  BlockGrid<3> makeGrid(const Program& program, const Extent3& ownKeys) const;
  /// Queues the loading, the sweeps and the storing of a pass.
  void runPass(const Job& job, const CallersPatches& patches, const PassFields& blocks,
               LoadCounts* counts) const;

private:
  /// The device's copy of the program's tables, which is kept while they stay the same.
  const std::byte* tablesOf(const Program& program);

  DeviceContext context_;
  std::shared_ptr<FieldPool> spares_;
  std::vector<std::byte> tables_;
  Buffer<std::byte> tablesOnDevice_;
  std::shared_ptr<const Occupancy> occupancy_;
};

} // namespace eddyline
