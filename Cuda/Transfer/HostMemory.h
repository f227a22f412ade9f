// Large host allocations, and the pool that results come from.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace eddyline {

/// Page-aligned memory straight from the system, on huge pages where it offers them.
class HostMemory {
public:
  explicit HostMemory(std::size_t bytes);
  ~HostMemory();
  HostMemory(const HostMemory&) = delete;
  HostMemory& operator=(const HostMemory&) = delete;

  std::byte* data() const { return data_; }
  std::size_t bytes() const { return bytes_; }

  /// Has threads fault the pages in. Left to a GPU driver, pinning does that ten times slower.
  void touch(int threads) const;

  /// Set while a GPU driver has the memory pinned, and called before the memory goes.
  std::function<void(void*)> unpin;

private:
  std::byte* data_;
  std::size_t bytes_;
};

/// Fresh pages cost more than computing the results, so the memory of released results is kept for
/// the next run: as much as the last run took, and none once the pool is gone.
class ResultPool : public std::enable_shared_from_this<ResultPool> {
public:
  /// Memory for all results of one run. It outlives the pool if its holders do.
  std::vector<std::shared_ptr<HostMemory>> take(const std::vector<std::size_t>& sizes);

  std::size_t idleBytes() const;

private:
  void giveBack(std::unique_ptr<HostMemory> memory);

  mutable std::mutex mutex_;
  std::vector<std::unique_ptr<HostMemory>> idle_;
  std::size_t room_ = 0;
};

} // namespace eddyline
