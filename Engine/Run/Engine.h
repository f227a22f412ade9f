#pragma once

#include "Comm/NodeShare.h"
#include "Cpu/CpuBackend.h"

#include <atomic>

namespace eddyline {

using ResultPool = Pool<HostMemory>;

/// What runs share: the back ends, the arrays left on the GPU, what is known of recent geometry,
/// and the memory of released results. All of that is freed with the engine.
class Engine {
public:
  ~Engine();

  /// The one engine of all filters. It lives as long as any filter holds it.
  static std::shared_ptr<Engine> shared();

  /// Tells the shared engine, if there is one, that an array is gone. Any thread may call this.
  static void forgetArray(std::uintptr_t identity);

  /// The GPU's back end, opened on first use. Throws a DeviceError if no GPU can be used.
  Backend& gpu(GpuShare share = {});
  /// The back end of the GPU that `share` names, even if another GPU is in use already.
  Backend& gpuNumbered(GpuShare share);
  Backend& cpu() { return cpu_; }
  DomainCaches& domains() { return domains_; }
  ResultPool& results() { return *results_; }
  /// Memory to read files into. Once a GPU is in use it is pinned, so uploads need no staging.
  std::vector<std::shared_ptr<HostMemory>> takeForFiles(const std::vector<PoolRequest>& requests,
                                                        int threads);

  /// Throws unless the host has that much memory, if need be without what the pools have spare.
  /// Of those bytes, `forResults` may come from the pool of results.
  void makeHostRoom(std::size_t bytes, std::size_t forResults = 0);

  /// The back ends do one job at a time. A caller holds this lock while it uses them.
  std::unique_lock<std::recursive_mutex> takeTurn() { return std::unique_lock(turn_); }

private:
  /// Resets the engine in a forked child, where another thread's run never unlocks anything.
  static void startAfresh();
  static std::shared_ptr<ResultPool> makePool();

  std::recursive_mutex turn_;
  CpuBackend cpu_;
  DomainCaches domains_{AtlasCache(forgetArray)};
  std::vector<std::pair<int, std::unique_ptr<Backend>>> gpus_; ///< In the order of their opening.
  std::atomic<pid_t> gpuProcess_ = 0;                          ///< The process that opened them.
  std::shared_ptr<ResultPool> results_ = makePool(), files_ = makePool();
};

} // namespace eddyline
