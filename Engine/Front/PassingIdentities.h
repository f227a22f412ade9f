#pragma once

#include "Domain/Leaf.h"
#include "Run/Engine.h"

#include <atomic>

namespace eddyline {

/// Gives an identity to each array that has none, and has the GPU forget them all when it ends.
/// Nothing changes an array during a run, so one that loads it several times uploads it once.
class PassingIdentities {
public:
  explicit PassingIdentities(std::vector<Leaf>& leaves) {
    static std::atomic<std::uintptr_t> last = std::uintptr_t{1} << 62; // Beyond all addresses.
    for (Leaf& leaf : leaves)
      Patch::forEachArray(leaf.arrays, [&](ArrayRef& array) {
        if (array.identity == 0 && array.input != ArrayRef::positions)
          array.identity = given_.emplace_back(++last) - array.part;
      });
  }
  ~PassingIdentities() { std::for_each(given_.begin(), given_.end(), Engine::forgetArray); }
  PassingIdentities(const PassingIdentities&) = delete;
  PassingIdentities& operator=(const PassingIdentities&) = delete;

private:
  std::vector<std::uintptr_t> given_; ///< The identities, each plus its array's `part`.
};

} // namespace eddyline
