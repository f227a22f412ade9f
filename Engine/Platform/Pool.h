#pragma once

#include <algorithm>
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

/// Fresh memory costs more than computing the results, on the host and on a GPU. So what is
/// released is kept for the next run: as much as the last run took, and none once the pool is gone.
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
      room_ = 0;
      for (const PoolRequest& request : requests) {
        const auto fit = std::find_if(idle_.begin(), idle_.end(), [&](const Item& item) {
          return item.memory && item.bytes >= request.least && item.bytes <= request.most;
        });
        items.push_back(fit != idle_.end() ? std::move(*fit) : Item{nullptr, request.wanted});
        room_ += items.back().bytes;
      }
      idle_.clear();
      idle_.reserve(items.size()); // Releasing must not need memory.
    }
    std::vector<std::shared_ptr<Memory>> taken;
    taken.reserve(items.size()); // Nothing may fail while the memory has no owner.
    for (Item& item : items)
      taken.emplace_back((item.memory ? std::move(item.memory) : make_(item.bytes)).release(),
                         [pool = this->weak_from_this(), bytes = item.bytes](Memory* released) {
                           Item spare{std::unique_ptr<Memory>(released), bytes};
                           if (const auto alive = pool.lock())
                             alive->giveBack(std::move(spare));
                         });
    return taken;
  }

  /// Frees what is idle, and returns how much that was.
  std::size_t clear() {
    const std::lock_guard lock(mutex_);
    std::size_t sum = 0;
    for (const Item& item : idle_)
      sum += item.bytes;
    idle_.clear();
    return sum;
  }

private:
  struct Item {
    std::unique_ptr<Memory> memory;
    std::size_t bytes;
  };

  void giveBack(Item item) {
    const std::lock_guard lock(mutex_);
    if (item.bytes <= room_ && idle_.size() < idle_.capacity()) {
      room_ -= item.bytes;
      idle_.push_back(std::move(item));
    }
  }

  Make make_;
  std::mutex mutex_;
  std::vector<Item> idle_;
  std::size_t room_ = 0;
};

} // namespace eddyline
