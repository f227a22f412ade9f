#include "Run/Engine.h"

#include "Gpu/GpuBackend.h"
#include "Platform/CallersGpu.h"
#include "Platform/Limits.h"

#include <unistd.h>

namespace eddyline {
namespace {

struct SharedEngine {
  std::mutex mutex;
  std::weak_ptr<Engine> engine;
};

/// Never destroyed, since arrays can be deleted after this library's statics.
SharedEngine& sharedEngine() {
  static auto* const state = new SharedEngine;
  return *state;
}

} // namespace

void Engine::startAfresh() {
  new (&sharedEngine().mutex) std::mutex;
  if (const std::shared_ptr<Engine> engine = sharedEngine().engine.lock()) {
    new (&engine->turn_) std::recursive_mutex;
    new (&engine->cpu_) CpuBackend;
    new (&engine->domains_) DomainCaches{AtlasCache(forgetArray)};
    new (&engine->results_) std::shared_ptr(makePool());
    new (&engine->files_) std::shared_ptr(makePool());
  }
}

std::shared_ptr<Engine> Engine::shared() {
  [[maybe_unused]] static const int once = pthread_atfork(nullptr, nullptr, startAfresh);
  const std::lock_guard lock(sharedEngine().mutex);
  std::shared_ptr<Engine> engine = sharedEngine().engine.lock();
  if (!engine)
    sharedEngine().engine = engine = std::make_shared<Engine>();
  return engine;
}

void Engine::forgetArray(std::uintptr_t identity) {
  const std::lock_guard lock(sharedEngine().mutex);
  if (const std::shared_ptr<Engine> engine = sharedEngine().engine.lock();
      engine && engine->gpuProcess_ == getpid())
    for (const auto& [device, gpu] : engine->gpus_)
      gpu->forget(identity);
}

Backend& Engine::gpu(GpuShare share) {
  return gpuNumbered(gpus_.empty() ? share : GpuShare{gpus_[0].first});
}

Backend& Engine::gpuNumbered(GpuShare share) {
  if (gpuProcess_ != 0 && gpuProcess_ != getpid())
    throw DeviceError("CUDA cannot be used in a process that was forked after it had started.");
  for (const auto& [device, gpu] : gpus_)
    if (device == share.device)
      return *gpu;
  std::unique_ptr<Backend> opened = openGpuBackend(share);
  const std::lock_guard lock(sharedEngine().mutex); // forgetArray() may be reading the list.
  gpuProcess_ = getpid();
  return *gpus_.emplace_back(share.device, std::move(opened)).second;
}

std::shared_ptr<ResultPool> Engine::makePool() {
  return std::make_shared<ResultPool>(
      [](std::size_t bytes) { return std::make_unique<HostMemory>(bytes); });
}

std::vector<std::shared_ptr<HostMemory>>
Engine::takeForFiles(const std::vector<PoolRequest>& requests, int threads) {
  std::vector<std::shared_ptr<HostMemory>> taken = files_->take(requests);
  const std::unique_lock turn = takeTurn();
  for (const std::shared_ptr<HostMemory>& memory : taken)
    if (gpuProcess_ == getpid() && memory->bytes() >= HostMemory::worthPinning) {
      const CallersGpu callers;
      gpus_[0].second->pin(*memory, threads);
    }
  return taken;
}

void Engine::makeHostRoom(std::size_t bytes, std::size_t forResults) {
  try {
    requireHostMemory(bytes - std::min(forResults, results_->spareBytes()));
  } catch (const Error&) {
    results_->clear();
    files_->clear();
    requireHostMemory(bytes);
  }
}

Engine::~Engine() {
  if (gpuProcess_ == 0)
    return;
  const CallersGpu callers;
  gpus_.clear();
}

} // namespace eddyline
