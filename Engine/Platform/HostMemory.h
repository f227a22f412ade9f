#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace eddyline {

/// Page-aligned memory straight from the system, on huge pages where it offers them.
class HostMemory {
public:
  /// Smaller inputs go to a GPU as fast through its staging.
  static constexpr std::size_t worthPinning = std::size_t{4} << 20;

  /// Throws unless the process can have that much more.
  explicit HostMemory(std::size_t bytes);
  ~HostMemory();
  HostMemory(const HostMemory&) = delete;
  HostMemory& operator=(const HostMemory&) = delete;

  std::byte* data() const { return data_.get(); }
  std::size_t bytes() const { return bytes_; }

  /// Has threads fault the pages in. Left to a GPU driver, pinning does that ten times slower.
  void touch(int threads) const { touch(threads, 0, bytes_); }

  /// Set while a GPU driver has the memory pinned, and called before the memory goes.
  std::function<void(void*)> unpin;

private:
  void touch(int threads, std::size_t from, std::size_t to) const;

  std::size_t bytes_;
  std::shared_ptr<std::byte> data_;
};

} // namespace eddyline
