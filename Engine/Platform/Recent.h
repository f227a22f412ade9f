#pragma once

#include <algorithm>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>

namespace eddyline {

/// The last few values that were put in or found, by their keys. Any thread may use it.
template <class T>
class Recent {
public:
  explicit Recent(std::size_t capacity) : capacity_(capacity) {}

  /// Null if the key is not among the recent ones.
  std::shared_ptr<const T> find(std::uint64_t key) {
    const std::lock_guard lock(mutex_);
    const auto found = std::find_if(entries_.begin(), entries_.end(),
                                    [&](const auto& entry) { return entry.first == key; });
    if (found == entries_.end())
      return nullptr;
    entries_.splice(entries_.begin(), entries_, found);
    return found->second;
  }

  std::shared_ptr<const T> put(std::uint64_t key, T value) {
    const std::lock_guard lock(mutex_);
    entries_.remove_if([&](const auto& entry) { return entry.first == key; });
    entries_.emplace_front(key, std::make_shared<T>(std::move(value)));
    entries_.resize(std::min(entries_.size(), capacity_));
    return entries_.front().second;
  }

private:
  std::size_t capacity_;
  std::mutex mutex_;
  std::list<std::pair<std::uint64_t, std::shared_ptr<const T>>> entries_; ///< The latest first.
};

} // namespace eddyline
