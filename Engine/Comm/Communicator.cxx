#include "Comm/Communicator.h"

#include <algorithm>

namespace eddyline {

void Communicator::announce(Notice mine, const char* error) {
  const auto gather = [&] {
    notices_[rank_] = mine;
    if (size() > 1)
      gatherEqual(&mine, notices_.data(), sizeof mine);
  };
  gather();
  const auto worst = std::max_element(notices_.begin(), notices_.end(),
                                      [](auto& a, auto& b) { return a.failure < b.failure; });
  if (worst->failure == Notice::none)
    return;

  // The text follows in further notices, up to its end or to what a SharedError holds.
  SharedError shared;
  shared.retryable = worst->failure == Notice::retryable;
  const std::size_t part = mine.bytes.size();
  for (std::size_t done = 0; done + part < shared.message.size(); done += part) {
    mine.bytes = {};
    const std::size_t length = strnlen(error, part);
    std::memcpy(mine.bytes.data(), error, length);
    error += length;
    gather();
    std::memcpy(&shared.message[done], worst->bytes.data(), part);
    if (worst->bytes.back() == std::byte{0})
      break;
  }
  throw shared; // NOLINT(misc-throw-by-value-catch-by-reference)
}

std::vector<Bytes> Communicator::allGather(const Bytes& mine) {
  if (size() == 1)
    return {mine};
  Notice notice{Notice::none, static_cast<long long>(mine.size())};
  const auto room = static_cast<long long>(notice.bytes.size());
  std::copy_n(mine.begin(), std::min(notice.size, room), notice.bytes.begin());
  announce(notice);

  std::vector<Bytes> all;
  std::vector<long long> sizes, offsets{0};
  for (const Notice& theirs : notices_) {
    all.emplace_back(theirs.bytes.begin(), theirs.bytes.begin() + std::min(theirs.size, room));
    offsets.push_back(offsets.back() + sizes.emplace_back(theirs.size));
  }
  if (*std::max_element(sizes.begin(), sizes.end()) <= room)
    return all;
  Bytes joined(offsets.back());
  checkpoint();
  gatherUnequal(mine, joined, sizes.data(), offsets.data());
  for (int peer = 0; peer < size(); ++peer)
    all[peer].assign(joined.begin() + offsets[peer], joined.begin() + offsets[peer + 1]);
  return all;
}

void Communicator::exchange(std::map<int, Swap>& byRank) {
  // Each pair of ranks swaps in the turn that the XOR of their numbers gives. Both see the same
  // turn, so nobody waits in a circle, and different pairs swap side by side.
  std::map<int, Swap*> inTurn;
  for (auto& [peer, bytes] : byRank)
    inTurn[peer ^ rank()] = &bytes;
  checkpoint();
  for (const auto& [turn, bytes] : inTurn)
    turn == 0 ? bytes->in.swap(bytes->out) : swap(turn ^ rank(), *bytes);
}

} // namespace eddyline
