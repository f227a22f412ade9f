#include "Front/Loans.h"

#include <unordered_map>

namespace eddyline {
namespace {

struct Loans {
  std::mutex mutex;
  std::unordered_multimap<void*, std::shared_ptr<std::byte>> byData;
};

/// Never destroyed, since arrays can be deleted after this library's statics.
Loans& loans() {
  static auto* const all = new Loans;
  return *all;
}

} // namespace

void lend(const ResultArray& result) {
  const std::lock_guard lock(loans().mutex);
  loans().byData.emplace(result.data, result.memory);
}

void giveBack(void* data) {
  std::unique_lock lock(loans().mutex);
  const auto entry = loans().byData.extract(data);
  lock.unlock();
  if (!entry)
    std::free(data);
}

} // namespace eddyline
