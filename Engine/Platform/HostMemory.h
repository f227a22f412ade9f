#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace eddyline {

/// Page-aligned memory straight from the system, on huge pages where it offers them.
class HostMemory {
public:
  /// Arrays of fewer bytes reach a GPU just as fast through its staging buffers as when pinned.
  static constexpr std::size_t worthPinning = std::size_t{4} << 20;

  /// Throws unless the process can have `bytes` more bytes of memory.
  explicit HostMemory(std::size_t bytes);
  ~HostMemory();
  HostMemory(const HostMemory&) = delete;
  HostMemory& operator=(const HostMemory&) = delete;

  /// Enlarges memory that is not pinned. Its contents may get another address, but are not copied.
  void grow(std::size_t bytes);

  std::byte* data() const { return data_.get(); }
  std::size_t bytes() const { return data_.get_deleter().bytes; }

  /// Has threads fault the pages in. A GPU driver that does so while pinning is ten times slower.
  void touch(int threads) const { touch(threads, 0, bytes()); }

  /// Set while a GPU driver has the memory pinned, and called before the memory is freed.
  std::function<void(void*)> unpin;

private:
  void touch(int threads, std::size_t from, std::size_t to) const;

  /// Takes over a mapping of which the first `used` bytes are in use already.
  void adopt(void* memory, std::size_t bytes, std::size_t used);

  struct Unmap {
    std::size_t bytes;
    void operator()(std::byte* memory) const;
  };
  std::unique_ptr<std::byte, Unmap> data_;
};

} // namespace eddyline
