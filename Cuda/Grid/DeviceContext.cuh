#pragma once

#include "Grid/Buffer.h"
#include "Grid/Error.h"
#include "Index/Portable.h"

#include <cuda_runtime.h>

#include <atomic>
#include <vector>

namespace eddyline {

/// Throws a DeviceError, which says what was being done, if a CUDA call failed.
inline void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess)
    return;
  cudaGetLastError(); // Clears the error, or the next launch would be blamed for it.
  throw DeviceError(text("CUDA failed while ", doing, ": ", cudaGetErrorString(status), "."));
}

inline void checkLaunch() {
  check(cudaGetLastError(), "launching a kernel");
}

using Stream = std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)>;
using Event = std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)>;

inline Stream makeStream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  return {stream, cudaStreamDestroy};
}

inline Event makeEvent(unsigned flags = cudaEventDisableTiming) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags), "creating an event");
  return {event, cudaEventDestroy};
}

namespace detail {
template <class F>
__global__ void forEachKernel(std::int64_t count, const __grid_constant__ F work) {
  const std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count)
    work(i);
}

template <int Teams, class Memory, class F>
__global__ void __launch_bounds__(32 * Teams)
    forEachTeamKernel(std::int64_t count, const __grid_constant__ F work) {
  __shared__ Memory memory[Teams];
  const std::int64_t i = std::int64_t{blockIdx.x} * Teams + threadIdx.x / 32;
  if (i < count)
    work(i, memory[threadIdx.x / 32]);
}
} // namespace detail

/// Memory and one stream of a GPU. Work is queued in order, and only upload and download wait.
/// Copies of a context share its memory and stream, and its buffers keep both alive.
class DeviceContext {
public:
  /// Without `pooling`, or on a GPU that has no memory pools, each buffer comes from the driver.
  explicit DeviceContext(int device = 0, bool pooling = true) {
    check(cudaSetDevice(device), "choosing the GPU");
    state_ = std::make_shared<State>(device, pooling);
  }

  // No moves, which would leave a grid that was moved from without a context.
  DeviceContext(const DeviceContext&) = default;
  DeviceContext& operator=(const DeviceContext&) = default;

  int device() const { return state_->device; }

  /// Makes this GPU the calling thread's current one. Queuing work or freeing a buffer does too.
  void choose() const { check(cudaSetDevice(state_->device), "choosing the GPU"); }

  /// The stream, also for your own launches. It does not wait for the default stream.
  cudaStream_t stream() const {
    choose();
    return state_->stream.get();
  }

  bool canRead(const void* memory) const {
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, memory), "asking where memory is");
    return attributes.type == cudaMemoryTypeDevice ? attributes.device == device()
                                                   : attributes.devicePointer == memory;
  }

  /// The bytes in all buffers of this context that still exist.
  std::size_t allocatedBytes() const { return state_->allocated; }
  /// The peak of allocatedBytes() since the last call.
  std::size_t takePeakBytes() const { return state_->peak.exchange(state_->allocated); }

  /// Keeps up to `bytes` of released memory, but no less than 64 MiB, for buffers of up to a
  /// quarter of that size. Such buffers are then much quicker to allocate.
  void keepReleased(std::size_t bytes) const { state_->keep(bytes); }

  template <class T>
  Buffer<T> allocate(std::size_t count) const {
    const std::size_t bytes = count * sizeof(T);
    void* memory = nullptr;
    const cudaStream_t queue = stream();
    const bool pooled = bytes < state_->pooledBytes;
    if (bytes > 0)
      check(pooled ? cudaMallocFromPoolAsync(&memory, bytes, state_->pool, queue)
                   : cudaMalloc(&memory, bytes),
            "allocating GPU memory");
    state_->peak = larger<std::size_t>(state_->peak, state_->allocated += bytes);
    return {memory, count, [state = state_, bytes, pooled](void* released) {
              state->allocated -= bytes;
              cudaSetDevice(state->device);
              if (!pooled)
                cudaStreamSynchronize(state->stream.get());
              pooled ? cudaFreeAsync(released, state->stream.get()) : cudaFree(released);
            }};
  }

  /// Calls `work(i)` for each i below `count`, in any order and side by side.
  template <class F>
  void forEach(std::int64_t count, F work) const {
    constexpr std::int64_t threads = 256;
    if (count > 0)
      detail::forEachKernel<<<ceilDiv(count, threads), threads, 0, stream()>>>(count, work);
    checkLaunch();
  }

  /// Has each thread of a Team call `work(i, memory)`, with an uninitialised `Memory` that they
  /// share. Teams with consecutive items run together, and so share a cache.
  template <class Memory, class F>
  void forEachTeam(std::int64_t count, F work) const {
    constexpr int teams = smaller<std::size_t>((48 << 10) / sizeof(Memory), 4);
    static_assert(teams > 0, "a tile has at most 48 KiB: use smaller blocks or fewer fields");
    if (count > 0)
      detail::forEachTeamKernel<teams, Memory>
          <<<ceilDiv<std::int64_t>(count, teams), 32 * teams, 0, stream()>>>(count, work);
    checkLaunch();
  }

  /// Sets all bytes of the items to 0.
  template <class T>
  void clear(T* items, std::size_t count) const {
    if (count > 0)
      check(cudaMemsetAsync(items, 0, count * sizeof(T), stream()), "clearing memory");
  }

  /// Queues a copy. Each of `to` and `from` may be on the host or on the device.
  template <class T>
  void copy(T* to, const T* from, std::size_t count) const {
    if (count > 0)
      check(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDefault, stream()), "copying");
  }

  template <class T>
  Buffer<T> upload(const std::vector<T>& values) const {
    Buffer<T> buffer = allocate<T>(values.size());
    copy(buffer.data(), values.data(), values.size());
    synchronise(); // CUDA does not promise to have read the values when copy() returns.
    return buffer;
  }

  /// Copies values to the host, and waits for all queued work.
  template <class T>
  std::vector<T> download(const T* from, std::size_t count) const {
    std::vector<T> values(count);
    copy(values.data(), from, count);
    synchronise();
    return values;
  }

  template <class T>
  T read(const T* from) const {
    T value;
    copy(&value, from, 1);
    synchronise();
    return value;
  }

  void synchronise() const { check(cudaStreamSynchronize(stream()), "running kernels"); }

private:
  struct State {
    int device;
    Stream stream = makeStream();
    cudaMemPool_t pool = nullptr;
    std::atomic<std::size_t> allocated = 0, peak = 0;
    /// Buffers below this size come from the pool. Others go back to the driver when released.
    std::atomic<std::size_t> pooledBytes = 0;

    State(int number, bool pooling) : device(number) {
      int hasPools = 0;
      check(cudaDeviceGetAttribute(&hasPools, cudaDevAttrMemoryPoolsSupported, device),
            "asking for memory pools");
      if (!pooling || hasPools == 0)
        return;
      cudaMemPoolProps properties{};
      properties.allocType = cudaMemAllocationTypePinned;
      properties.location = {cudaMemLocationTypeDevice, device};
      check(cudaMemPoolCreate(&pool, &properties), "creating a memory pool");
      keep(0);
    }
    void keep(std::uint64_t bytes) {
      bytes = larger(bytes, std::uint64_t{64} << 20);
      if (pool == nullptr || pooledBytes.exchange(bytes / 4) == bytes / 4)
        return;
      cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &bytes);
      cudaMemPoolTrimTo(pool, bytes);
    }
    ~State() {
      cudaStreamSynchronize(stream.get());
      if (pool != nullptr)
        cudaMemPoolDestroy(pool);
    }
  };

  std::shared_ptr<State> state_;
};

} // namespace eddyline
