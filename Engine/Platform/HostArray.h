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
    std::vector<Row<const int>> chunks(ceilDiv(count, chunkSize));
    std::vector<Stock> stocks(threads);
    parallelForSeats(
        threads, static_cast<std::int64_t>(chunks.size()), [&](std::int64_t chunk, int seat) {
          Stock& stock = stocks[seat];
          for (std::int64_t i = chunk * chunkSize; i < std::min(count, (chunk + 1) * chunkSize);
               ++i) {
            stock.list.clear();
            fill(i, stock.list);
            starts[i] = static_cast<int>(stock.chunk.size());
            stock.chunk.insert(stock.chunk.end(), stock.list.begin(), stock.list.end());
          }
          chunks[chunk] = stock.keepChunk();
        });
    join(chunks, threads);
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
  static constexpr std::int64_t chunkSize = 1 << 12; ///< In lists.

  /// One thread's chunks, in slabs that grow. Many threads that each ask the system for many small
  /// pages would mostly wait for each other.
  struct alignas(64) Stock {
    std::vector<int> list, chunk;
    std::vector<HostArray<int>> slabs;
    std::int64_t used = 0; ///< Of the last slab.

    Row<const int> keepChunk();
  };

  /// Before, `starts` count from the start of each chunk.
  void join(const std::vector<Row<const int>>& chunks, int threads);
};

/// The lowest `i` below `count` for which `test(i)` holds, or -1. Tests run side by side.
template <class F>
std::int64_t findFirst(int threads, std::int64_t count, F test) {
  const std::int64_t first = reduce(HostContext(threads), count, count, smaller<std::int64_t>,
                                    [&](std::int64_t i) { return test(i) ? i : count; });
  return first < count ? first : -1;
}

} // namespace eddyline
