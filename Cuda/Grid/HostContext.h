#pragma once

#include "Grid/Buffer.h"
#include "Grid/Threads.h"
#include "Index/Portable.h"

#include <sys/mman.h>

#include <algorithm>
#include <new>
#include <vector>

namespace eddyline {

/// Memory and threads of the CPU. Code that is written against a context runs on either back end.
class HostContext {
public:
  explicit HostContext(int threads = OpenMp::maxThreads()) : threads_(threads) {}

  int threads() const { return threads_; }

  template <class T>
  Buffer<T> allocate(std::size_t count) const {
    // Huge pages take a fraction of the time to fault in.
    constexpr std::size_t hugePage = 2 * mebibyte;
    const std::size_t bytes = count * sizeof(T);
    const bool isHuge = bytes >= 16 * hugePage;
    const std::align_val_t alignment{isHuge ? hugePage : 64};
    void* const memory = ::operator new(bytes, alignment);
    if (isHuge)
      madvise(memory, bytes, MADV_HUGEPAGE);
    return {memory, count, [alignment](void* released) { ::operator delete(released, alignment); }};
  }

  /// Calls `work(i)` for each i below `count`, in any order and side by side.
  template <class F>
  void forEach(std::int64_t count, F work) const {
    parallelFor(threads_, count, work);
  }

  /// Like forEach(), but calls `work(i, memory)`, each time with its own uninitialised `Memory`.
  template <class Memory, class F>
  void forEachTeam(std::int64_t count, F work) const {
    static_assert(sizeof(Memory) <= 256 << 10,
                  "a tile has at most 256 KiB: use smaller blocks or fewer fields");
    forEach(count, [&](std::int64_t i) {
      Memory memory;
      work(i, memory);
    });
  }

  template <class T>
  void clear(T* items, std::size_t count) const {
    forEachPart<T>(
        count, [=](std::size_t first, std::size_t size) { std::fill_n(items + first, size, T{}); });
  }

  template <class T>
  void copy(T* to, const T* from, std::size_t count) const {
    forEachPart<T>(count, [=](std::size_t first, std::size_t size) {
      std::copy_n(from + first, size, to + first);
    });
  }

  template <class T>
  Buffer<T> upload(const std::vector<T>& values) const {
    Buffer<T> buffer = allocate<T>(values.size());
    copy(buffer.data(), values.data(), values.size());
    return buffer;
  }

  template <class T>
  std::vector<T> download(const T* from, std::size_t count) const {
    return {from, from + count};
  }

  template <class T>
  T read(const T* from) const {
    return *from;
  }

  bool canRead(const void* /*memory*/) const { return true; }
  void synchronise() const {}

private:
  template <class T, class F>
  void forEachPart(std::size_t count, F work) const {
    constexpr std::size_t each = 1 + mebibyte / sizeof(T);
    forEach(static_cast<std::int64_t>(ceilDiv(count, each)),
            [&](std::size_t i) { work(i * each, std::min(each, count - i * each)); });
  }

  int threads_;
};

} // namespace eddyline
