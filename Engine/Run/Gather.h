// The sink that collects on the host what an operator picks from passes, and writes result rows.
#pragma once

#include "Run/Run.h"

namespace eddyline {

/// Plain items on the host, in memory that later runs reuse and a GPU copies at the bus's speed.
/// For a long list, a vector's fresh pages would cost more than computing it.
template <class T>
class PooledList {
public:
  explicit PooledList(Run& run) : run_(run) {}

  std::int64_t size() const { return size_; }
  T* data() const { return reinterpret_cast<T*>(room_.data); }
  T& operator[](std::int64_t i) const { return data()[i]; }

  /// New items are not initialised.
  void resize(std::int64_t size) {
    if (size > room_.tuples) {
      std::vector<ResultArray> larger{{{{sizeof(T), ScalarType::uint8}}, size_ + size}};
      run_.allocate(larger, run_.arraysAreOnGpu() ? Memory::host : Memory::pinned);
      std::copy_n(data(), size_, reinterpret_cast<T*>(larger[0].data));
      room_ = larger[0];
    }
    size_ = size;
  }

  /// Collective. Makes the list every rank's items, one rank after another, and returns the new
  /// number of this rank's first item.
  std::int64_t concatenate() {
    if (run_.ranks().size() == 1)
      return 0;
    const std::vector<std::int64_t> sizes = run_.concatenate(std::vector{size_});
    const std::vector<T> all = run_.concatenate(std::vector<T>(data(), data() + size_));
    size_ = 0;
    resize(static_cast<std::int64_t>(all.size()));
    std::copy(all.begin(), all.end(), data());
    return std::accumulate(sizes.begin(), sizes.begin() + run_.ranks().rank(), std::int64_t{0});
  }

private:
  Run& run_;
  ResultArray room_;
  std::int64_t size_ = 0;
};

/// Copies items from a context to the end of a vector or a PooledList.
template <class Context, class List, class T>
void append(Run& run, const Context& context, List& list, const Buffer<T>& items) {
  const auto before = list.size();
  list.resize(before + items.size());
  context.copy(list.data() + before, items.data(), items.size());
  context.synchronise();
  run.countTraffic(0, items.bytes());
}

template <class Context, class T>
Buffer<T> upload(Run& run, const Context& context, const T* items, std::size_t count) {
  Buffer<T> buffer = context.template allocate<T>(count);
  context.copy(buffer.data(), items, count);
  context.synchronise();
  run.countTraffic(buffer.bytes(), 0);
  return buffer;
}

/// Items that passes yield for later work in the same context. They wait on the host while further
/// passes need the context's memory.
template <class T>
class Stash {
public:
  /// The number of items on the host. If there are several passes, that is all items so far.
  std::size_t waiting() const { return onHost_.size(); }

  template <class Context>
  void add(Run& run, const Context& context, const SinkPass& pass, Buffer<T> items) {
    if (pass.isOnlyPass)
      inContext_ = std::move(items);
    else
      append(run, context, onHost_, items);
  }

  /// Empties the stash, and returns all items in the order of their passes.
  template <class Context>
  Buffer<T> take(Run& run, const Context& context) {
    return onHost_.empty() ? std::move(inContext_)
                           : upload(run, context, onHost_.data(), waiting());
  }

private:
  std::vector<T> onHost_;
  Buffer<T> inContext_;
};

/// Makes arrays on the host for an output that every rank knows whole, such as a table. The first
/// rank calls `write(arrays, row)` for all rows, side by side. On the others the arrays are empty.
template <class F>
std::vector<ResultArray> writeRows(Run& run, const std::vector<FieldSpec>& specs, std::int64_t rows,
                                   F write) {
  rows = run.ranks().rank() == 0 ? rows : 0;
  std::vector<ResultArray> arrays;
  for (const FieldSpec& spec : specs)
    arrays.push_back({spec, rows});
  run.allocate(arrays, Memory::host);
  parallelFor(run.threads(), rows, [&](std::int64_t row) { write(arrays, row); });
  return arrays;
}

} // namespace eddyline
