// Long arrays and lists of lists that threads fill side by side. A vector would have one thread
// clear its memory first, which takes longer than most of what is done with them.
#pragma once

#include "Grid/Atomic.h"
#include "Grid/HostAlgorithms.h"
#include "Platform/HostMemory.h"

namespace eddyline {

/// Items that lie side by side, in the memory of any context.
template <class T>
struct Row {
  T *first, *last;

  EDDYLINE_HD T* begin() const { return first; }
  EDDYLINE_HD T* end() const { return last; }
  EDDYLINE_HD int size() const { return static_cast<int>(last - first); }
  EDDYLINE_HD T& operator[](int i) const { return first[i]; }
};

/// Plain items, whose bytes start as zeros. Copies of an array share them.
template <class T>
class HostArray {
public:
  HostArray() = default;
  explicit HostArray(std::int64_t size)
      : memory_(std::make_shared<HostMemory>(size * sizeof(T))),
        data_(reinterpret_cast<T*>(memory_->data())), size_(size) {}
  template <class F>
  HostArray(std::int64_t size, int threads, F itemAt) : HostArray(size) {
    parallelFor(threads, size, [&](std::int64_t i) { data_[i] = itemAt(i); });
  }

  /// Lengthens the array with zeros. Its items may move, and so no copy of the array may exist.
  void grow(std::int64_t size) {
    memory_->grow(size * sizeof(T));
    data_ = reinterpret_cast<T*>(memory_->data());
    size_ = size;
  }

  std::int64_t size() const { return size_; }
  std::size_t bytes() const { return size_ * sizeof(T); }
  T* data() const { return data_; }
  T* begin() const { return data_; }
  T* end() const { return data_ + size_; }
  T& operator[](std::int64_t i) const { return data_[i]; }

private:
  std::shared_ptr<HostMemory> memory_;
  T* data_ = nullptr;
  std::int64_t size_ = 0;
};

struct ListsView {
  const int* starts; ///< Where each list starts among the items, and then the end.
  const int* items;

  EDDYLINE_HD Row<const int> operator[](std::int64_t list) const {
    return {items + starts[list], items + starts[list + 1]};
  }
};

/// Numbered lists of numbers, with fewer than 2^31 items in all.
struct Lists {
  HostArray<int> starts{1}, items = {};

  Lists() = default;
  /// `fill(list, items)` is called once for each list, and adds to an empty vector.
  template <class F>
  Lists(std::int64_t count, int threads, F fill) : starts(count + 1) {
    // Chunks of lists wait in buffers until their places are known. The buffers serve many times,
    // since new memory takes longer than most of what is done with it.
    const std::int64_t most = std::int64_t{16} * threads,
                       chunkSize = std::min<std::int64_t>(count / most + 1, 1 << 12);
    std::vector<Chunk> chunks(std::min(ceilDiv(count, chunkSize), most));
    for (std::int64_t first = 0; first < count; first += chunks.size() * chunkSize) {
      parallelFor(threads, chunks.size(), [&](std::int64_t number) {
        Chunk& chunk = chunks[number];
        chunk.items.clear();
        chunk.first = std::min(count, first + number * chunkSize);
        chunk.end = std::min(count, chunk.first + chunkSize);
        for (std::int64_t i = chunk.first; i < chunk.end; ++i) {
          chunk.list.clear();
          fill(i, chunk.list);
          chunk.items.insert(chunk.items.end(), chunk.list.begin(), chunk.list.end());
          starts[i + 1] = static_cast<int>(chunk.items.size());
        }
      });
      append(chunks, threads);
    }
  }

  int size() const { return static_cast<int>(starts.size()) - 1; }
  Row<const int> operator[](std::int64_t list) const {
    return ListsView{starts.data(), items.data()}[list];
  }

  /// A view that reads each array at the address that `copy(array)` returns.
  template <class F>
  ListsView view(F copy) const {
    return {copy(starts), copy(items)};
  }

private:
  struct alignas(64) Chunk {
    std::int64_t first, end;
    std::vector<int> items, list;
  };

  /// Adds the chunks' items, and makes their lists' ends count from the first of all items.
  void append(const std::vector<Chunk>& chunks, int threads);
};

/// Each `i` below `count` for which `test(i)` holds, in order. Tests run side by side. Unlike
/// select(), it needs no memory for those that fail.
template <class F>
HostArray<int> findAll(int threads, std::int64_t count, F test) {
  constexpr std::int64_t each = 256;
  const auto addFound = [&](std::int64_t part, std::vector<int>& found) {
    for (auto i = static_cast<int>(part * each); i < std::min(count, (part + 1) * each); ++i)
      if (test(i))
        found.push_back(i);
  };
  return Lists(ceilDiv(count, each), threads, addFound).items;
}

/// The lowest `i` below `count` for which `test(i)` holds, or -1. Tests run side by side.
template <class F>
std::int64_t findFirst(int threads, std::int64_t count, F test) {
  const std::int64_t first = reduce(HostContext(threads), count, count, smaller<std::int64_t>,
                                    [&](std::int64_t i) { return test(i) ? i : count; });
  return first < count ? first : -1;
}

} // namespace eddyline
