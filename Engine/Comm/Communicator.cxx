#include "Comm/Communicator.h"

namespace eddyline {

std::vector<Bytes> Communicator::tell(Bytes mine, bool failed) {
  mine.push_back(std::byte{failed});
  std::vector<Bytes> all = gather(mine);
  for (Bytes& theirs : all) {
    if (theirs.back() != std::byte{0})
      throw SharedError(
          std::string(reinterpret_cast<const char*>(theirs.data()), theirs.size() - 1));
    theirs.pop_back();
  }
  return all;
}

void Communicator::together(const std::function<void()>& work) {
  const auto share = [&](std::string_view problem) {
    const auto* const first = reinterpret_cast<const std::byte*>(problem.data());
    tell({first, first + problem.size()}, true);
  };
  try {
    work();
    checkpoint();
  } catch (const SharedError&) {
    throw;
  } catch (const std::bad_alloc&) {
    share("There is too little host memory. Use fewer samples or more nodes.");
  } catch (const std::exception& error) {
    share(error.what());
  }
}

void Communicator::exchange(std::map<int, Swap>& byRank) {
  // Both of a pair see the XOR of their ranks alike. Going by that cannot deadlock, and lets the
  // swaps of different pairs happen side by side.
  std::map<int, Swap*> inTurn;
  for (auto& [peer, bytes] : byRank)
    inTurn[peer ^ rank()] = &bytes;
  checkpoint();
  for (const auto& [turn, bytes] : inTurn)
    turn == 0 ? bytes->in.swap(bytes->out) : swap(turn ^ rank(), *bytes);
}

} // namespace eddyline
