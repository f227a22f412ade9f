#include "Comm/Communicator.h"

#include <algorithm>

namespace eddyline {
namespace {

/// Throws if the transport failed. No notice can be sent then, so the error counts as known to all.
void checkTransport(bool worked) {
  if (worked)
    return;
  SharedError error;
  error.retryable = false;
  std::strcpy(error.message.data(), "A message between the ranks failed. See what MPI says of it.");
  throw error; // NOLINT(misc-throw-by-value-catch-by-reference)
}

/// How many of `size` bytes go with the part that starts at `done`.
std::int64_t partOf(std::size_t size, std::size_t done, std::size_t most) {
  return static_cast<std::int64_t>(std::min(size - std::min(done, size), most));
}

} // namespace

void Communicator::announce(Notice mine, const char* error) {
  const auto gatherNotices = [&] {
    notices_[rank_] = mine;
    std::fill(sizes_.begin(), sizes_.end(), sizeof mine);
    checkTransport(size() == 1 || gather(&mine, notices_.data(), sizes_.data()));
  };
  gatherNotices();
  const auto worst = std::max_element(notices_.begin(), notices_.end(),
                                      [](auto& a, auto& b) { return a.failure < b.failure; });
  if (worst->failure == Notice::none)
    return;

  // The error's text follows in further notices, up to its end or to what a SharedError holds.
  SharedError shared;
  shared.retryable = worst->failure == Notice::retryable;
  const std::size_t part = mine.bytes.size();
  for (std::size_t done = 0; done + part < shared.message.size(); done += part) {
    mine.bytes = {};
    const std::size_t length = strnlen(error, part);
    std::memcpy(mine.bytes.data(), error, length);
    error += length;
    gatherNotices();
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
  std::size_t longest = 0, total = 0;
  for (const Notice& theirs : notices_) {
    all.emplace_back(theirs.bytes.begin(), theirs.bytes.begin() + std::min(theirs.size, room))
        .resize(theirs.size);
    longest = std::max(longest, all.back().size());
    total += all.back().size();
  }
  if (longest <= notice.bytes.size())
    return all;
  const std::size_t each = total <= largestMessage_ ? longest : largestMessage_ / size();
  Bytes joined(std::min(total, largestMessage_));
  checkpoint();
  for (std::size_t done = 0; done < longest; done += each) {
    for (int peer = 0; peer < size(); ++peer)
      sizes_[peer] = partOf(all[peer].size(), done, each);
    checkTransport(gather(mine.data() + std::min(done, mine.size()), joined.data(), sizes_.data()));
    const std::byte* next = joined.data();
    for (int peer = 0; peer < size(); next += sizes_[peer++])
      std::copy_n(next, sizes_[peer], all[peer].data() + std::min(done, all[peer].size()));
  }
  return all;
}

void Communicator::appendOnFirst(std::byte* bytes, std::size_t size) {
  const std::vector<std::size_t> sizes = concatenate(std::vector{size});
  std::map<int, Swap> swaps;
  if (rank_ > 0)
    swaps[0].out.assign(bytes, bytes + size);
  for (int peer = 1; peer < this->size() && rank_ == 0; ++peer)
    swaps[peer].in.resize(sizes[peer]);
  exchange(swaps);
  std::byte* next = bytes + size;
  for (const auto& [peer, swapped] : swaps)
    next = std::copy(swapped.in.begin(), swapped.in.end(), next);
}

void Communicator::exchange(std::map<int, Swap>& byRank) {
  // Each pair of ranks swaps in the turn that the XOR of their numbers gives. Both see the same
  // turn, so nobody waits in a circle, and different pairs swap side by side.
  std::map<int, Swap*> inTurn;
  for (auto& [peer, bytes] : byRank)
    inTurn[peer ^ rank()] = &bytes;
  checkpoint();
  for (const auto& [turn, bytes] : inTurn) {
    auto& [out, in] = *bytes;
    if (turn == 0)
      in.swap(out);
    for (std::size_t done = 0; turn != 0 && done < std::max(out.size(), in.size());
         done += largestMessage_)
      checkTransport(swap(turn ^ rank(), out.data() + std::min(done, out.size()),
                          partOf(out.size(), done, largestMessage_),
                          in.data() + std::min(done, in.size()),
                          partOf(in.size(), done, largestMessage_)));
  }
}

} // namespace eddyline
