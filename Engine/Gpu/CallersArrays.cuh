// What it takes to work on arrays that the caller has on the GPU, and to leave results there.
#pragma once

#include "Grid/DeviceContext.cuh"
#include "Plan/Backend.h"

#include <optional>

namespace eddyline {

class CallersArrays {
public:
  explicit CallersArrays(DeviceContext context);

  /// These two methods implement Backend::waitFor() and Backend::takeResults().
  void waitFor(void* stream) const;
  std::vector<std::shared_ptr<std::byte>> takeResults(const std::vector<PoolRequest>& requests);

  /// Throws if the GPU cannot read an array. A kernel that tried would end the caller's context.
  void checkArrays(const GridInput& grid) const;

  /// Runs the job without blocks if its only stage has a sweep in place, or else returns nothing.
  std::optional<JobReport> runInPlace(const Job& job) const;

private:
  DeviceContext context_;
  Event ready_ = makeEvent();
  std::size_t allocations_ = 0;
  std::shared_ptr<FieldPool> results_;
};

} // namespace eddyline
