#include "Run/Engine.h"

#include "Gpu/GpuBackend.h"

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

std::shared_ptr<Engine> Engine::shared() {
  const std::lock_guard lock(sharedEngine().mutex);
  std::shared_ptr<Engine> engine = sharedEngine().engine.lock();
  if (!engine)
    sharedEngine().engine = engine = std::make_shared<Engine>();
  return engine;
}

void Engine::forgetArray(std::uintptr_t identity) {
  const std::lock_guard lock(sharedEngine().mutex);
  if (const std::shared_ptr<Engine> engine = sharedEngine().engine.lock();
      engine && engine->gpuIsOpen_)
    engine->gpu_->forget(identity);
}

Backend& Engine::gpu(int nodeRank, int nodeRanks) {
  if (!gpuIsOpen_) {
    gpu_ = openGpuBackend(nodeRank, nodeRanks);
    gpuIsOpen_ = true;
  }
  return *gpu_;
}

} // namespace eddyline
