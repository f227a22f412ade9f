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

  /// Returns the new items, which are not initialised.
  T* grow(std::int64_t more) {
    if (size_ + more > room_.tuples) {
      std::vector<ResultArray> larger{{{{sizeof(T), ScalarType::uint8}}, 2 * size_ + more}};
      run_.allocate(larger, !run_.isOnGpu());
      std::copy_n(data(), size_, reinterpret_cast<T*>(larger[0].data));
      room_ = larger[0];
    }
    return data() + std::exchange(size_, size_ + more);
  }

  /// Collective. It becomes every rank's items, one rank after another.
  void concatenate() {
    if (run_.rankCount() == 1)
      return;
    const std::vector<T> all = run_.concatenate(std::vector<T>(data(), data() + size_));
    size_ = 0;
    std::copy(all.begin(), all.end(), grow(static_cast<std::int64_t>(all.size())));
  }

private:
  Run& run_;
  ResultArray room_;
  std::int64_t size_ = 0;
};

} // namespace eddyline
