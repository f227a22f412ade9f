// Parallel loops on the CPU.
//
// OpenMP gives only the loops' settings. Its own threads hang in a forked child, spin while idle,
// and make each loop wait for every thread of the team, which takes long on a busy host.
#pragma once

#include "Grid/OpenMp.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace eddyline {

/// OMP_PROC_BIND ties the main thread of every process to the same first core, and new threads
/// inherit that. While an AllCores exists, the calling thread may use all of OpenMP's places.
class AllCores {
public:
  AllCores() {
    if (CPU_COUNT(&all_) == 0)
      return;
    sched_getaffinity(0, sizeof before_, &before_);
    sched_setaffinity(0, sizeof all_, &all_);
  }
  ~AllCores() {
    if (CPU_COUNT(&all_) > 0)
      sched_setaffinity(0, sizeof before_, &before_);
  }
  AllCores(const AllCores&) = delete;
  AllCores& operator=(const AllCores&) = delete;

private:
  cpu_set_t all_ = OpenMp().boundCores();
  cpu_set_t before_{};
};

/// Lets threads wait until a condition on atomic variables holds.
class __attribute__((visibility("default"))) Signal {
public:
  using Clock = std::chrono::steady_clock;

  /// Waits until `holds()` is true: by spinning until the time `end`, and after that asleep.
  template <class F>
  void await(F holds, Clock::time_point end) {
    for (int spins = 1; !holds(); ++spins) {
#ifdef __x86_64__
      __builtin_ia32_pause(); // Leaves the core to its other hardware thread.
#endif
      if (spins % 32 != 0 || Clock::now() < end)
        continue;
      std::unique_lock lock(mutex_);
      ++sleepers_;
      woken_.wait(lock, holds);
      --sleepers_;
      return;
    }
  }

  /// Wakes one sleeping thread. Call it after the condition has become true.
  void wakeOne() {
    if (sleepers_ == 0)
      return;
    mutex_.lock(); // A thread that is about to sleep gets there first.
    mutex_.unlock();
    woken_.notify_one();
  }

private:
  std::mutex mutex_;
  std::condition_variable woken_;
  std::atomic<int> sleepers_ = 0;
};

/// Threads that help with one loop at a time. The symbol is exported so that all libraries in a
/// process share one pool.
class __attribute__((visibility("default"))) ThreadPool {
public:
  /// A thread that sets this has its loops helped by a second pool, and leaves the first free.
  static inline thread_local bool isInBackground = false;

  /// The pool is never destroyed. A forked child has none of its threads, and so gets a new pool.
  static ThreadPool& shared() {
    static ThreadPool* pools =
        (pthread_atfork(nullptr, nullptr, [] { pools = new ThreadPool[2]; }), new ThreadPool[2]);
    return pools[isInBackground ? 1 : 0];
  }

  /// Calls `work(0)`, and offers `work(1)` to `work(threads - 1)` to the pool until that call
  /// returns. Returns when all calls that began have ended. `work` must not throw.
  void share(int threads, const std::function<void(int)>& work) {
    const AllCores cores;
    if (busy_.exchange(true))
      return work(0);
    try {
      for (; helpers_ < threads - 1; ++helpers_)
        std::thread([this] { help(); }).detach();
    } catch (const std::exception&) { // The threads that exist do all of the work.
    }
    work_ = &work;
    finished_ = 0;
    freeSeats_ = threads - 1;
    offered_.wakeOne();
    work(0);
    const int begun = threads - 1 - freeSeats_.exchange(0);
    done_.await([&] { return finished_ == begun; }, Signal::Clock::now() + longWatch);
    busy_ = false;
  }

private:
  static constexpr std::chrono::microseconds shortWatch{300}, longWatch{4000};

  /// Loops often follow each other closely, and a helper that slept would be late for the next. So
  /// a helper earns spinning time equal to its working time, between shortWatch and longWatch.
  void help() {
    for (auto watchEnd = Signal::Clock::now();;) {
      offered_.await([&] { return freeSeats_ > 0; }, watchEnd);
      int seat = freeSeats_;
      if (seat == 0 || !freeSeats_.compare_exchange_strong(seat, seat - 1))
        continue;
      // Waking a thread takes time, so each helper wakes a few more.
      for (int more = 0; more < 3 && freeSeats_ > 0; ++more)
        offered_.wakeOne();
      const auto start = Signal::Clock::now();
      (*work_)(seat);
      ++finished_;
      done_.wakeOne();
      const auto end = Signal::Clock::now();
      watchEnd = std::clamp(std::max(watchEnd, start) + 2 * (end - start), end + shortWatch,
                            end + longWatch);
    }
  }

  std::atomic<bool> busy_ = false;
  int helpers_ = 0;
  const std::function<void(int)>* work_ = nullptr;
  alignas(64) std::atomic<int> freeSeats_ = 0;
  alignas(64) std::atomic<int> finished_ = 0;
  Signal offered_, done_;
};

/// While a Heartbeat exists, the parallel loops of its thread call `pulse()` about ten times a
/// second. The pulse may throw to end a loop. An empty function silences an outer Heartbeat.
class __attribute__((visibility("default"))) Heartbeat {
public:
  explicit Heartbeat(std::function<void()> pulse)
      : pulse_(std::move(pulse)), outer_(std::exchange(current_, this)) {}
  ~Heartbeat() { current_ = outer_; }
  Heartbeat(const Heartbeat&) = delete;
  Heartbeat& operator=(const Heartbeat&) = delete;

  /// Calls this thread's pulse if that is due. A long loop that is not parallel may do so too.
  static void beat() {
    Heartbeat* const own = current_;
    if (own == nullptr || !own->pulse_ || Signal::Clock::now() < own->due_)
      return;
    const Heartbeat silent({}); // The pulse may have loops of its own.
    own->pulse_();
    own->due_ = Signal::Clock::now() + interval;
  }

private:
  static constexpr std::chrono::milliseconds interval{100};
  static inline thread_local Heartbeat* current_ = nullptr;

  std::function<void()> pulse_;
  Heartbeat* outer_;
  Signal::Clock::time_point due_ = Signal::Clock::now() + interval;
};

/// Calls `work(i, seat)` for each i below `count`. Idle threads take the items in order, `chunk` at
/// a time, or by default as many as last a moment, so that the Heartbeat stays regular. Each thread
/// has its own seat below `threads`, and the caller has seat 0. The first exception ends the loop,
/// and is thrown from here.
template <class F>
void parallelForSeats(int threads, std::int64_t count, F work, std::int64_t chunk = 0) {
  static constexpr std::chrono::duration<double> moment{0.05};
  const std::int64_t most =
      chunk > 0 ? chunk : 1 + std::min(count / (std::int64_t{threads} * 32), std::int64_t{1} << 20);
  std::atomic<std::int64_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  const auto take = [&](int seat) noexcept {
    try {
      const auto start = Signal::Clock::now();
      std::int64_t size = chunk > 0 ? chunk : std::min<std::int64_t>(most, 16), done = 0;
      for (std::int64_t first = 0; !failed && (first = next.fetch_add(size)) < count;
           Heartbeat::beat()) {
        for (std::int64_t i = first, end = std::min(first + size, count); i < end; ++i)
          work(i, seat);
        done += size;
        if (size < most) {
          const double moments = (Signal::Clock::now() - start) / moment;
          size = std::min(1 + static_cast<std::int64_t>(1.0 * done / (moments + 0.25)), most);
        }
      }
    } catch (...) {
      if (!failed.exchange(true))
        failure = std::current_exception();
    }
  };
  if (const auto seats = static_cast<int>(std::min<std::int64_t>(threads, count)); seats > 1)
    ThreadPool::shared().share(seats, std::ref(take));
  else
    take(0);
  if (failure)
    std::rethrow_exception(failure);
}

/// Like parallelForSeats(), but calls `work(i)` without a seat.
template <class F>
void parallelFor(int threads, std::int64_t count, F work) {
  parallelForSeats(threads, count, [&](std::int64_t i, int) { work(i); });
}

} // namespace eddyline
