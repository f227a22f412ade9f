#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace eddyline {

/// Sizes from `least` to `most` will do; new memory gets `wanted`.
struct PoolRequest {
  std::size_t least, wanted, most;
};

/// Fresh memory costs more than computing the results, on the host and on a GPU, so released memory
/// is kept for later runs. As the filters of a pipeline take turns, the pool keeps up to twice what
/// the largest of the last few runs took. Nothing is kept once the pool is gone.
template <class Memory>
class Pool : public std::enable_shared_from_this<Pool<Memory>> {
public:
  using Make = std::function<std::unique_ptr<Memory>(std::size_t)>;

  explicit Pool(Make make) : make_(std::move(make)) {}

  /// Memory for all results of one run. It outlives the pool if its holders do.
  std::vector<std::shared_ptr<Memory>> take(const std::vector<PoolRequest>& requests) {
    std::vector<Item> items;
    {
      const std::lock_guard lock(mutex_);
      std::size_t& sum = recent_[runs_++ % recent_.size()] = 0;
      for (const PoolRequest& request : requests) {
        const auto excess = [&](const Item& item) { return item.bytes - request.least; };
        const auto fit = std::min_element(idle_.begin(), idle_.end(), [&](auto& a, auto& b) {
          return excess(a) < excess(b); // Too small a size wraps around to a huge one.
        });
        const bool fits = fit != idle_.end() && excess(*fit) <= request.most - request.least;
        items.push_back(fits ? std::move(*fit) : Item{nullptr, request.wanted});
        sum += items.back().bytes;
        if (fits)
          idle_.erase(fit);
      }
      idle_.reserve(recent_.size() * items.size()); // Releasing must not need memory.
      makeRoom(sum);
    }
    std::vector<std::shared_ptr<Memory>> taken;
    taken.reserve(items.size()); // Nothing may fail while the memory has no owner.
    for (Item& item : items)
      taken.emplace_back((item.memory ? std::move(item.memory) : make(item.bytes)).release(),
                         [pool = this->weak_from_this(), bytes = item.bytes](Memory* released) {
                           Item spare{std::unique_ptr<Memory>(released), bytes};
                           if (const auto alive = pool.lock())
                             alive->giveBack(std::move(spare));
                         });
    return taken;
  }

  std::size_t spareBytes() {
    const std::lock_guard lock(mutex_);
    return idleBytes();
  }

  /// Frees all idle memory, and returns how many bytes that was.
  std::size_t clear() {
    const std::lock_guard lock(mutex_);
    const std::size_t sum = idleBytes();
    idle_.clear();
    return sum;
  }

private:
  struct Item {
    std::unique_ptr<Memory> memory;
    std::size_t bytes;
  };

  std::unique_ptr<Memory> make(std::size_t bytes) {
    try {
      return make_(bytes);
    } catch (const std::exception&) {
      if (clear() == 0)
        throw;
      return make_(bytes);
    }
  }

  std::size_t idleBytes() const {
    std::size_t sum = 0;
    for (const Item& item : idle_)
      sum += item.bytes;
    return sum;
  }

  std::size_t room() const { return 2 * *std::max_element(recent_.begin(), recent_.end()); }

  /// Frees the memory that has been idle the longest, until the pool has room for `bytes` more.
  void makeRoom(std::size_t bytes) {
    while (!idle_.empty() && (idleBytes() + bytes > room() || idle_.size() == idle_.capacity()))
      idle_.erase(idle_.begin());
  }

  void giveBack(Item item) {
    const std::lock_guard lock(mutex_);
    if (item.bytes > room())
      return;
    makeRoom(item.bytes);
    idle_.push_back(std::move(item));
  }

  Make make_;
  std::mutex mutex_;
  std::vector<Item> idle_;
  std::array<std::size_t, 8> recent_{}; ///< The bytes that each of the last runs took.
  std::size_t runs_ = 0;
};

} // namespace eddyline
