// The little that the engine needs from MPI, without MPI.
//
// No rank is ever left waiting. Each collective call starts with a notice from every rank, and a
// rank that has failed sends its notice in place of whatever call the others make next. All memory
// is taken before that notice, so only the transport can fail between it and the messages that
// follow. Such a failure ends the run on the ranks that see it.
#pragma once

#include "Comm/Bytes.h"
#include "Grid/Error.h"

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <numeric>

namespace eddyline {

/// An error after which the work can be done again in another way.
class RetryableError : public Error {
public:
  using Error::Error;
};

/// An error that all ranks know of, and throw at the same point. Making it allocates no memory.
struct SharedError : std::exception {
  std::array<char, 4096> message{};
  bool retryable = true; ///< Whether every rank that failed threw a RetryableError.

  const char* what() const noexcept override { return message.data(); }
};

/// By default there is one rank. Each call but rank() and size() is collective, and throws a
/// SharedError if another rank has failed within together() instead of making the call.
class Communicator {
public:
  /// The bytes to send to one rank and to receive from it. `in` has the size of that rank's `out`.
  struct Swap {
    Bytes out, in;
  };

  /// No call of the transport carries more than `largestMessage` bytes, since MPI counts in ints.
  explicit Communicator(int rank = 0, int size = 1, std::size_t largestMessage = 1 << 30)
      : rank_(rank), largestMessage_(largestMessage), notices_(size), sizes_(size) {}
  virtual ~Communicator() = default;

  int rank() const { return rank_; }
  int size() const { return static_cast<int>(notices_.size()); }

  /// Calls `work()`, which may communicate. If it throws on any rank, this throws on all.
  template <class F>
  void together(F work) {
    try {
      work();
      checkpoint();
    } catch (const SharedError&) {
      throw;
    } catch (const RetryableError& error) {
      announce({Notice::retryable}, error.what());
    } catch (const std::bad_alloc&) {
      announce({Notice::fatal},
               "There is too little host memory. Use fewer samples or more nodes.");
    } catch (const std::exception& error) {
      announce({Notice::fatal}, error.what());
    }
  }

  /// Returns once all ranks have come this far.
  void checkpoint() { announce({}); }

  /// Every rank's bytes, by rank.
  std::vector<Bytes> allGather(const Bytes& mine);

  /// Every rank's items, by rank.
  template <class T>
  std::vector<std::vector<T>> allGatherItems(const std::vector<T>& mine) {
    static_assert(std::is_trivially_copyable_v<T>);
    const auto* const first = reinterpret_cast<const std::byte*>(mine.data());
    std::vector<std::vector<T>> all;
    for (const Bytes& bytes : allGather({first, first + mine.size() * sizeof(T)})) {
      const auto* const items = reinterpret_cast<const T*>(bytes.data());
      all.emplace_back(items, items + bytes.size() / sizeof(T));
    }
    return all;
  }

  /// Every rank's items, one rank after another.
  template <class T>
  std::vector<T> concatenate(const std::vector<T>& mine) {
    std::vector<T> all;
    for (const std::vector<T>& items : allGatherItems(mine))
      all.insert(all.end(), items.begin(), items.end());
    return all;
  }

  /// Takes some items for each rank, and returns those that each rank has for this one.
  template <class T>
  std::vector<std::vector<T>> deal(const std::vector<std::vector<T>>& mine) {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<std::size_t> sizes;
    for (const std::vector<T>& items : mine)
      sizes.push_back(items.size() * sizeof(T));
    const std::vector<std::vector<std::size_t>> allSizes = allGatherItems(sizes);
    std::map<int, Swap> swaps;
    for (int peer = 0; peer < size(); ++peer)
      if (const auto* const first = reinterpret_cast<const std::byte*>(mine[peer].data());
          sizes[peer] + allSizes[peer][rank_] > 0)
        swaps[peer] = {{first, first + sizes[peer]}, Bytes(allSizes[peer][rank_])};
    exchange(swaps);
    std::vector<std::vector<T>> theirs(size());
    for (const auto& [peer, swapped] : swaps) {
      const auto* const items = reinterpret_cast<const T*>(swapped.in.data());
      theirs[peer].assign(items, items + swapped.in.size() / sizeof(T));
    }
    return theirs;
  }

  /// Every rank's value, combined in the order of the ranks.
  template <class T, class F>
  T combine(const T& mine, F operation) {
    const std::vector<std::array<T, 1>> all = concatenate(std::vector<std::array<T, 1>>{{mine}});
    return std::accumulate(all.begin() + 1, all.end(), all[0][0],
                           [&](const T& sum, const auto& more) { return operation(sum, more[0]); });
  }

  /// The text of the first rank that has one.
  std::string firstText(const std::string& mine) {
    for (const std::vector<char>& letters : allGatherItems(std::vector(mine.begin(), mine.end())))
      if (!letters.empty())
        return {letters.begin(), letters.end()};
    return "";
  }

  /// Appends the other ranks' bytes to those of rank 0, whose buffer must have room for them.
  void appendOnFirst(std::byte* bytes, std::size_t size);

  /// Swaps bytes with each rank that is a key of `byRank`, which may be this rank, and no other.
  void exchange(std::map<int, Swap>& byRank);

private:
  struct Notice {
    enum Failure : long long { none, retryable, fatal } failure = none;
    long long size = 0;
    std::array<std::byte, 48> bytes{}; ///< A message that is this short travels with its notice.
  };

  // The transport, used only if there are several ranks. Each function returns whether it worked.

  /// Gives every rank all ranks' bytes, one after another. `sizes` has a size for each rank.
  virtual bool gather(const void* /*mine*/, void* /*all*/, const std::int64_t* /*sizes*/) {
    return false;
  }
  /// Sends `out` to `peer`, and receives `in` from it. Both ranks call this function.
  virtual bool swap(int /*peer*/, const void* /*out*/, std::int64_t /*outSize*/, void* /*in*/,
                    std::int64_t /*inSize*/) {
    return false;
  }

  /// Gathers all notices. Throws the error of the first rank among those that failed worst.
  void announce(Notice mine, const char* error = "");

  int rank_;
  std::size_t largestMessage_;
  std::vector<Notice> notices_;
  std::vector<std::int64_t> sizes_; ///< For gather(). Made early, since a notice must not allocate.
};

} // namespace eddyline
