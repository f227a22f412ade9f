// What it takes to work on arrays that the caller has on the GPU, and to leave results there.
#pragma once

#include "Grid/DeviceContext.cuh"
#include "Plan/Backend.h"

namespace eddyline {

/// A job's patches with all of their arrays on the GPU.
struct CallersPatches {
  std::vector<Patch> all;
  std::vector<std::shared_ptr<const Buffer<std::byte>>> points; ///< The copies of their positions.
  std::size_t uploadedBytes = 0;

  std::size_t bytes() const;
};

class CallersArrays {
public:
  explicit CallersArrays(DeviceContext context);

  /// These two methods implement Backend::waitFor() and Backend::takeResults().
  void waitFor(void* stream) const;
  std::vector<std::shared_ptr<std::byte>> takeResults(const std::vector<PoolRequest>& requests);

  /// Throws if the GPU cannot read an array. A kernel that tried would end the caller's context.
  /// Positions are uploaded, after `makeRoom(bytes)`, unless the last job had the same.
  CallersPatches patchesOf(const GridInput& grid, const std::function<void(std::size_t)>& makeRoom);
  /// Lets go of the last job's positions. Returns whether there were any.
  bool releasePoints() { return !std::exchange(points_, {}).empty(); }

private:
  struct Points {
    ArrayRef array;
    std::shared_ptr<const Buffer<std::byte>> copy;
  };

  DeviceContext context_;
  Event ready_ = makeEvent();
  std::size_t allocations_ = 0;
  std::shared_ptr<FieldPool> results_;
  std::vector<Points> points_;
};

} // namespace eddyline
