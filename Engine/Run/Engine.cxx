#include "Run/Engine.h"

#include "Gpu/GpuBackend.h"
#include "Platform/CallersGpu.h"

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
      engine && engine->gpuProcess_ != 0)
    engine->gpu_->forget(identity);
}

Backend& Engine::gpu(GpuShare share) {
  if (gpuProcess_ == 0) {
    gpu_ = openGpuBackend(share);
    gpuProcess_ = getpid();
  }
  if (gpuProcess_ != getpid())
    throw DeviceError("CUDA cannot be used in a process that was forked after it had started.");
  return *gpu_;
}

Engine::~Engine() {
  if (gpuProcess_ == 0)
    return;
  const CallersGpu callers;
  gpu_.reset();
}

} // namespace eddyline
