// Parallel loops on the CPU.
//
// OpenMP gives only their settings. Its own threads hang in a forked child, spin while idle, and
// make each loop wait for every thread of the team, which takes long on a busy host.
#pragma once

#include <omp.h>
#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace eddyline {

/// OMP_PROC_BIND ties the main thread of every process to the same first core, and new threads
/// inherit that. While this exists, the calling thread may use all of OpenMP's places.
class AllCores {
public:
  AllCores() {
    if (omp_get_num_places() == 0)
      return;
    cpu_set_t all{};
    for (int place = 0; place < omp_get_num_places(); ++place) {
      std::vector<int> cores(omp_get_place_num_procs(place));
      omp_get_place_proc_ids(place, cores.data());
      for (const int core : cores)
        CPU_SET(core, &all);
    }
    sched_getaffinity(0, sizeof before_, &before_);
    sched_setaffinity(0, sizeof all, &all);
  }
  ~AllCores() {
    if (omp_get_num_places() > 0)
      sched_setaffinity(0, sizeof before_, &before_);
  }
  AllCores(const AllCores&) = delete;
  AllCores& operator=(const AllCores&) = delete;

private:
  cpu_set_t before_{};
};

/// Threads that sleep until a loop wants help.
class ThreadPool {
public:
  /// It is never destroyed. A forked child has none of its threads, and so gets a new one.
  static ThreadPool& shared() {
    static ThreadPool* pool =
        (pthread_atfork(nullptr, nullptr, [] { pool = new ThreadPool; }), new ThreadPool);
    return *pool;
  }

  /// Calls `work(0)`, and offers `work(1)` to `work(threads - 1)` to other threads for as long as
  /// that takes. Returns when all calls that began have ended. `work` must not throw.
  void share(int threads, const std::function<void(int)>& work) {
    const AllCores cores;
    Offer offer{work, threads};
    std::unique_lock lock = lockSoon();
    try {
      for (; helpers_ < threads - 1; ++helpers_)
        std::thread([this] { help(); }).detach();
    } catch (const std::system_error&) { // The threads that exist do all of the work.
    }
    offers_.push_back(&offer);
    anyOffer_ = true;
    lock.unlock();
    offered_.notify_one();
    work(0);
    lock = lockSoon();
    withdraw(offer);
    await(lock, finished_, [&] { return offer.working == 0; });
  }

private:
  struct Offer {
    const std::function<void(int)>& work;
    int seats;
    int taken = 1;
    std::atomic<int> working = 0;
  };

  /// Loops often follow each other at once, and a thread that slept would be late for the next.
  template <class F>
  static bool happensSoon(F happened) {
    const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(300);
    while (!happened())
      if (std::chrono::steady_clock::now() > end)
        return false;
    return true;
  }

  std::unique_lock<std::mutex> lockSoon() {
    return happensSoon([&] { return mutex_.try_lock(); })
               ? std::unique_lock(mutex_, std::adopt_lock)
               : std::unique_lock(mutex_);
  }

  template <class F>
  void await(std::unique_lock<std::mutex>& lock, std::condition_variable& signal, F happened) {
    if (happened())
      return;
    lock.unlock();
    happensSoon(happened);
    lock = lockSoon();
    signal.wait(lock, happened);
  }

  void withdraw(Offer& offer) {
    offers_.erase(std::remove(offers_.begin(), offers_.end(), &offer), offers_.end());
    anyOffer_ = !offers_.empty();
  }

  void help() {
    for (std::unique_lock lock(mutex_);;) {
      await(lock, offered_, [&] { return anyOffer_.load(); });
      Offer& offer = *offers_.back();
      const int seat = offer.taken++;
      if (offer.taken == offer.seats)
        withdraw(offer);
      ++offer.working;
      lock.unlock();
      for (int more = 0; more < 3 && anyOffer_; ++more) // Waking takes time, so all share in it.
        offered_.notify_one();
      offer.work(seat);
      lock = lockSoon();
      if (--offer.working == 0)
        finished_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable offered_, finished_;
  std::vector<Offer*> offers_;
  std::atomic<bool> anyOffer_ = false;
  int helpers_ = 0;
};

/// Calls `work(i, seat)` for each i below `count`, which idle threads take in order, `chunk` at a
/// time. Each thread has its own seat below `threads`, and the caller has seat 0. The first
/// exception ends the loop, and is thrown from here.
template <class F>
void parallelForSeats(int threads, std::int64_t count, F work, std::int64_t chunk = 0) {
  chunk = chunk > 0 ? chunk : 1 + count / (std::int64_t{threads} * 32);
  std::atomic<std::int64_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  const auto take = [&](int seat) noexcept {
    try {
      for (std::int64_t first = 0; !failed && (first = next.fetch_add(chunk)) < count;)
        for (std::int64_t i = first, end = std::min(first + chunk, count); i < end; ++i)
          work(i, seat);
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

/// Calls `work(i)` likewise.
template <class F>
void parallelFor(int threads, std::int64_t count, F work) {
  parallelForSeats(threads, count, [&](std::int64_t i, int) { work(i); });
}

} // namespace eddyline
