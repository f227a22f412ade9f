// Ranks as threads, so that one can run out of memory at any allocation.
#include "Operators/FillGaps/FillGaps.h"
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
  ThreadRank(Post& post, int rank) : Communicator(rank, rankCount), post_(post) {}

private:
  template <class F>
  void gather(const void* mine, std::size_t bytes, F receiveFrom) {
    for (int peer = 0; peer < rankCount; ++peer)
      post_.send(rank(), peer, mine, bytes);
    for (int peer = 0; peer < rankCount; ++peer)
      receiveFrom(peer);
    post_.awaitDelivery(rank());
  }

  void gatherEqual(const void* mine, void* all, std::size_t each) override {
    gather(mine, each, [&](int peer) {
      post_.receive(peer, rank(), static_cast<char*>(all) + peer * each, each);
    });
  }

  void gatherUnequal(const Bytes& mine, Bytes& all, long long* sizes, long long* offsets) override {
    gather(mine.data(), mine.size(),
           [&](int peer) { post_.receive(peer, rank(), all.data() + offsets[peer], sizes[peer]); });
  }

  void swap(int peer, Swap& bytes) override {
    post_.send(rank(), peer, bytes.out.data(), bytes.out.size());
    post_.receive(peer, rank(), bytes.in.data(), bytes.in.size());
    post_.awaitDelivery(rank());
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

/// Has the middle rank fail at its first allocation, then at a later one, and so on to its last.
template <class F>
void failAtEachAllocation(int stride, F apply) {
  int failures = 0;
  for (long failAt = 1, left = 0; left <= 0; failAt += stride) {
    const std::vector<std::string> errors = errorsOf([&](Communicator& ranks) {
      Ramp ramp(4, 1, ranks.rank());
      ramp.values[0][23] = NAN; // On a face, so that filling it takes ghosts.
      Engine engine;
      RunOptions options;
      options.device = DeviceChoice::cpu;
      options.receive = [](int, const ResultArray& result) { return ArrayRef{result.data}; };
      allocationsLeft = ranks.rank() == 1 ? failAt : -1;
      NodeShare node(ranks);
      node.threads = 1;
      eddyline::Run run(engine, ranks, node, ramp.leaves, options);
      apply(run);
      run.finish();
      if (ranks.rank() == 1)
        left = allocationsLeft;
    });
    ASSERT_EQ(errors, std::vector(rankCount, errors[0])) << failAt;
    failures += errors[0].find("too little host memory") != std::string::npos ? 1 : 0;
  }
  EXPECT_GT(failures, 100);
}

TEST(Ranks, AllEndWithTheErrorWhereverOneRunsOutOfMemory) {
  Differentiate gradient;
  gradient.addGradient("Gradient");
  failAtEachAllocation(1, [&](eddyline::Run& run) { run.apply(gradient); });
  failAtEachAllocation(7, [](eddyline::Run& run) { FillGaps{}.apply(run); });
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
