#pragma once

#include "Plan/Job.h"
#include "Platform/Pool.h"

namespace eddyline {

/// Runs jobs on the GPU or the CPU, and knows no operator. Only a GPU overrides the defaults.
class Backend {
public:
  virtual ~Backend() = default;

  virtual std::string name() const = 0;
  virtual bool isGpu() const { return false; }

  /// Starts a run. `memoryLimit` is in bytes, and 0 for most of what is free.
  virtual void begin(int threads, std::size_t memoryLimit) = 0;
  virtual AnyContext context() const = 0;

  /// Loads the grid's patches into blocks, runs the program, and stores every result sample.
  virtual JobReport run(const Job& job) = 0;

  /// Readies host memory for GPU copies, and may overwrite it. Returns whether it is now pinned.
  virtual bool pin(HostMemory& /*memory*/, int /*threads*/) { return false; }

  /// Takes device memory for results. The memory outlives the back end if its holders do.
  virtual std::vector<std::shared_ptr<std::byte>>
  takeResults(const std::vector<PoolRequest>& /*requests*/) {
    return {};
  }
  virtual void upload(std::byte* /*to*/, const std::byte* /*from*/, std::size_t /*bytes*/) {}
  /// Lets all later work wait for what is queued on a CUDA stream of the caller's.
  virtual void waitFor(void* /*stream*/) {}

  /// Frees enough memory for `purpose` to take `bytes` from the context, or throws a DeviceError.
  virtual void makeRoom(std::size_t /*bytes*/, const char* /*purpose*/) {}

  /// Drops the cached blocks of the array with this identity. Any thread may call this.
  virtual void forget(std::uintptr_t /*identity*/) {}

  /// The device memory that the back end holds now, and its peak since begin() or takePeakBytes().
  virtual std::size_t heldBytes() const { return 0; }
  virtual std::size_t takePeakBytes() { return 0; }
};

using FieldPool = Pool<Buffer<std::byte>>;

/// Takes memory for the fields from `first` up to `last`. Each has room for `samples` samples, or
/// for up to `slack` times as many.
inline std::vector<BlockGrid<3>::Field> takeFields(FieldPool& pool, const FieldSpec* first,
                                                   const FieldSpec* last, std::size_t samples,
                                                   std::size_t slack = 1) {
  std::vector<PoolRequest> requests;
  for (const FieldSpec* field = first; field != last; ++field) {
    const std::size_t bytes = field->sampleBytes() * samples;
    requests.push_back({bytes, bytes, slack * bytes});
  }
  std::vector<BlockGrid<3>::Field> fields;
  for (auto& memory : pool.take(requests))
    fields.push_back({{first[fields.size()]}, std::move(memory)});
  return fields;
}

} // namespace eddyline
