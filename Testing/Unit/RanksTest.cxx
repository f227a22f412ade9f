// Ranks as threads, so that one can run out of memory at any allocation.
#include "Front/Filter.h"
#include "Ramp.h"

#include <condition_variable>
#include <thread>

namespace {
/// Counts down this thread's allocations, and the one that takes it to 0 fails.
thread_local long allocationsLeft = -1;
} // namespace

void* operator new(std::size_t bytes) {
  void* const memory = --allocationsLeft == 0 ? nullptr : std::malloc(bytes);
  return memory != nullptr ? memory : throw std::bad_alloc();
}
void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  return std::malloc(bytes);
}
void operator delete(void* memory) noexcept {
  std::free(memory);
}
void operator delete(void* memory, std::size_t) noexcept {
  std::free(memory);
}

namespace eddyline {
namespace {

constexpr int rankCount = 3;

/// Passes messages as MPI does: it takes no memory, and both sides have to agree on what they send.
class Post {
public:
  void send(int from, int to, const void* data, std::size_t bytes) {
    std::unique_lock lock(mutex_);
    boxes_[from][to] = {data, bytes, true};
    changed_.notify_all();
  }

  void receive(int from, int to, void* data, std::size_t bytes) {
    std::unique_lock lock(mutex_);
    Letter& letter = boxes_[from][to];
    await(lock, [&] { return letter.waiting; });
    EXPECT_EQ(letter.bytes, bytes);
    std::copy_n(static_cast<const char*>(letter.data), std::min(bytes, letter.bytes),
                static_cast<char*>(data));
    letter.waiting = false;
    changed_.notify_all();
  }

  void awaitDelivery(int from) {
    std::unique_lock lock(mutex_);
    for (const Letter& letter : boxes_[from])
      await(lock, [&] { return !letter.waiting; });
  }

private:
  struct Letter {
    const void* data;
    std::size_t bytes;
    bool waiting;
  };

  template <class F>
  void await(std::unique_lock<std::mutex>& lock, F happened) {
    if (changed_.wait_for(lock, std::chrono::seconds(30), happened))
      return;
    std::fputs("A rank waits for one that has left.\n", stderr);
    std::abort();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  Letter boxes_[rankCount][rankCount] = {};
};

class ThreadRank : public Communicator {
public:
  static constexpr std::int64_t largestMessage = 900;

  bool isCutOff = false;

  ThreadRank(Post& post, int rank) : Communicator(rank, rankCount, largestMessage), post_(post) {}

private:
  bool gather(const void* mine, void* all, const std::int64_t* sizes) override {
    if (isCutOff)
      return false;
    EXPECT_LE(std::accumulate(sizes, sizes + rankCount, std::int64_t{0}), largestMessage);
    for (int peer = 0; peer < rankCount; ++peer)
      post_.send(rank(), peer, mine, sizes[rank()]);
    auto* next = static_cast<char*>(all);
    for (int peer = 0; peer < rankCount; next += sizes[peer++])
      post_.receive(peer, rank(), next, sizes[peer]);
    post_.awaitDelivery(rank());
    return true;
  }

  bool swap(int peer, const void* out, std::int64_t outSize, void* in,
            std::int64_t inSize) override {
    EXPECT_LE(std::max(outSize, inSize), largestMessage);
    post_.send(rank(), peer, out, outSize);
    post_.receive(peer, rank(), in, inSize);
    post_.awaitDelivery(rank());
    return true;
  }

  Post& post_;
};

/// Each rank's error, which is empty if it had none. `work(ranks)` runs on all.
template <class F>
std::vector<std::string> errorsOf(F work) {
  Post post;
  std::vector<std::string> errors(rankCount);
  std::vector<std::thread> threads(rankCount);
  for (int number = 0; number < rankCount; ++number)
    threads[number] = std::thread([&, number] {
      ThreadRank ranks(post, number);
      try {
        ranks.together([&] { work(ranks); });
      } catch (const SharedError& error) {
        allocationsLeft = -1;
        errors[number] = error.what();
      }
    });
  for (std::thread& thread : threads)
    thread.join();
  return errors;
}

/// Has the middle rank fail at a filter's first allocation, then at a later one, and so on to its
/// last.
void failAtEachAllocation(const char* name, int stride) {
  Properties properties(name);
  properties.set("Device", std::string("CPU"));
  const std::unique_ptr<Filter> filter = Filter::make(properties);
  int failures = 0;
  for (long failAt = 1, left = 0; left <= 0; failAt += stride) {
    const std::vector<std::string> errors = errorsOf([&](Communicator& ranks) {
      Ramp ramp(4, 1, ranks.rank());
      ramp.values[0][23] = NAN; // On a face, so that filling it takes ghosts.
      Dataset data;
      data.blocks = {{"", endsOf(ramp.leaves[0].points), {}, {{"f", false, 1, 0, 64, nullptr}}}};
      data.read = [&](auto&&...) { return ramp.leaves[0].arrays.values; };
      data.receive = [](int, bool, const ResultArray& result) { return ArrayRef{result.data}; };
      Engine engine;
      allocationsLeft = ranks.rank() == 1 ? failAt : -1;
      NodeShare node(ranks);
      node.threads = 1;
      filter->execute({engine, ranks, node, [](double) {}}, data);
      if (ranks.rank() == 1)
        left = allocationsLeft;
    });
    ASSERT_EQ(errors, std::vector(rankCount, errors[0])) << failAt;
    failures += errors[0].find("too little host memory") != std::string::npos ? 1 : 0;
  }
  EXPECT_GT(failures, 100);
}

TEST(Ranks, AllEndWithTheErrorWhereverOneRunsOutOfMemory) {
  failAtEachAllocation("EddylineGradient", 1);
  failAtEachAllocation("EddylineFillGaps", 7);
}

/// Several messages' worth for the first rank, none for the second, and one for the third.
Bytes bytesOf(int rank) {
  Bytes bytes(std::array{5003, 0, 700}[rank]);
  for (std::size_t i = 0; i < bytes.size(); ++i)
    bytes[i] = static_cast<std::byte>(i % 251 + rank);
  return bytes;
}

TEST(Ranks, SendMoreThanOneMessageHolds) {
  EXPECT_EQ(errorsOf([](Communicator& ranks) {
              const Bytes mine = bytesOf(ranks.rank());
              EXPECT_EQ(ranks.allGather(mine), (std::vector{bytesOf(0), bytesOf(1), bytesOf(2)}));

              std::map<int, Communicator::Swap> swaps;
              for (int peer = 0; peer < rankCount; ++peer)
                swaps[peer] = {mine, Bytes(bytesOf(peer).size())};
              ranks.exchange(swaps);
              for (const auto& [peer, swapped] : swaps)
                EXPECT_EQ(swapped.in, bytesOf(peer));

              const Bytes all = ranks.concatenate(mine);
              Bytes room = mine;
              room.resize(all.size());
              ranks.appendOnFirst(room.data(), mine.size());
              EXPECT_EQ(room == all, ranks.rank() == 0);
            }),
            std::vector<std::string>(rankCount));
}

TEST(Ranks, AFailedMessageIsAnError) {
  for (const std::string& error : errorsOf([](ThreadRank& ranks) {
         ranks.isCutOff = true;
         ranks.combine(1, std::plus<>{});
         ADD_FAILURE() << "It went on.";
       }))
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "between the ranks failed", error);
}

TEST(Ranks, AWiderProgramGetsDeeperHalos) {
  EXPECT_EQ(errorsOf([](Communicator& ranks) {
              const Ramp ramp(8, 1, ranks.rank());
              Engine engine;
              const NodeShare node(ranks);
              eddyline::Run run(engine, ranks, node, ramp.leaves, {});
              const auto heldAlongX = [&](int reach) {
                const Programs programs =
                    run.write({reach}, [](Program&) { return FieldNumbers{0}; });
                int samples = 0;
                for (const Patch& patch : programs.all[0].grid.patches)
                  samples += patch.extent.size(0);
                return samples;
              };
              const int sides = ranks.rank() == 1 ? 2 : 1;
              run.attempt([&] {
                EXPECT_EQ(heldAlongX(1), 8 + sides);
                EXPECT_EQ(heldAlongX(3), 8 + 3 * sides);
              });
            }),
            std::vector<std::string>(rankCount));
}

TEST(Ranks, AllGetALongErrorWhole) {
  const std::string message = std::string(960, 'x') + "é";
  EXPECT_EQ(errorsOf([&](Communicator& ranks) {
              if (ranks.rank() == 2)
                fail(message);
              ranks.allGather(Bytes(1000));
            }),
            std::vector(rankCount, message));
}

TEST(Ranks, AllTryAgainIfOneLosesItsGpu) {
  std::atomic<int> attempts = 0;
  EXPECT_EQ(errorsOf([&](Communicator& ranks) {
              const Ramp ramp(4, 1, ranks.rank());
              Engine engine;
              const NodeShare node(ranks);
              eddyline::Run run(engine, ranks, node, ramp.leaves, {});
              bool fails = ranks.rank() == 1;
              run.attempt([&] {
                ++attempts;
                if (std::exchange(fails, false))
                  throw DeviceError("The GPU fell off the bus.");
                EXPECT_EQ(run.combine(1, std::plus<>{}), rankCount);
              });
              EXPECT_EQ(run.finish().warnings.size(), 1U);
            }),
            std::vector<std::string>(rankCount));
  EXPECT_EQ(attempts, 2 * rankCount);
}

} // namespace
} // namespace eddyline
