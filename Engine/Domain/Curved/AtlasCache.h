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
    std::uint64_t
        print; ///< Of the points of all ranks, and of the options that the atlas depends on.
    std::size_t leaves;

    /// As an ArrayRef's, for the positions of a leaf. No address is that high.
    std::uintptr_t identityOf(std::size_t leaf) const {
      return mixBits(print + leaf) << 3 | std::uintptr_t{1} << 63;
    }
  };

  /// It calls `forget` with the identities of an entry that it drops.
  explicit AtlasCache(std::function<void(std::uintptr_t)> forget) : forget_(std::move(forget)) {}

  /// Collective, and safe from several threads. It makes the atlas unless all ranks have it.
  Entry find(Communicator& ranks, const std::vector<Leaf>& leaves, const DomainOptions& options,
             int threads);

private:
  struct Known : Entry {
    std::uint64_t arrays; ///< Of this rank's arrays and their versions; 0 if those say nothing.
    std::uint64_t values; ///< Of what they then held.
  };

  std::function<void(std::uintptr_t)> forget_;
  std::mutex mutex_;
  std::list<Known> known_; ///< The most recently used first.
};

} // namespace eddyline
