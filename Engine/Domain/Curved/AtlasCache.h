// Recognises points by their values, since each time step of a reader may bring them in new arrays.
#pragma once

#include "Domain/Curved/Atlas.h"

#include <list>
#include <mutex>

namespace eddyline {

class AtlasCache {
public:
  struct Entry {
    std::shared_ptr<const Atlas> atlas;
    /// A hash of the points of all ranks, and of the options that the atlas depends on.
    std::uint64_t print;
    std::size_t leaves;

    /// The ArrayRef::identity of a leaf's positions. Its top bit is set, so it equals no address.
    std::uintptr_t identityOf(std::size_t leaf) const {
      return mixBits(print + leaf) << 3 | std::uintptr_t{1} << 63;
    }
  };

  /// The cache calls `forget` with each identity of an entry that it drops.
  explicit AtlasCache(std::function<void(std::uintptr_t)> forget) : forget_(std::move(forget)) {}

  /// Collective, and thread-safe. Finds the leaves' atlas, and makes it unless all ranks have it.
  Entry find(Communicator& ranks, const std::vector<Leaf>& leaves, const DomainOptions& options,
             int threads);

private:
  struct Known : Entry {
    std::uint64_t arrays; ///< A hash of this rank's arrays and versions; 0 if one has no identity.
    std::uint64_t values; ///< A hash of the points that those arrays held.
  };

  std::function<void(std::uintptr_t)> forget_;
  std::mutex mutex_;
  std::list<Known> known_; ///< The most recently used first.
};

} // namespace eddyline
