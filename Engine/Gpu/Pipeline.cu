#include "Gpu/Kernels.h"
#include "Gpu/Pipeline.cuh"
#include "Grid/Threads.h"
#include "Platform/CallersGpu.h"

#include <nvtx3/nvToolsExt.h>

#include <optional>

namespace eddyline {
namespace {

/// Slots beyond one for each thread: those whose steps are on the device.
constexpr int spareSlots = 4;

/// Names a stretch of host work in a profiler's timeline.
struct ProfilerRange {
  explicit ProfilerRange(const char* name) { nvtxRangePushA(name); }
  ~ProfilerRange() { nvtxRangePop(); }
};

} // namespace

bool pinHostMemory(HostMemory& memory, int device, int threads) {
  const ProfilerRange range("eddyline: pin");
  if (!memory.unpin) {
    memory.touch(threads);
    if (cudaHostRegister(memory.data(), memory.bytes(),
                         cudaHostRegisterPortable | cudaHostRegisterMapped) != cudaSuccess) {
      cudaGetLastError();
      return false;
    }
    memory.unpin = [device](void* data) {
      const CallersGpu callers;
      cudaSetDevice(device);
      cudaHostUnregister(data);
    };
  }
  int sameAddress = 0;
  cudaDeviceGetAttribute(&sameAddress, cudaDevAttrCanUseHostPointerForRegisteredMem, device);
  return sameAddress != 0;
}

void Pipeline::stage(const PassOnDevice& work, const Step& step, Staged& staged) {
  const ProfilerRange range("eddyline: stage");
  if (!step.load.empty())
    staged.load = stageLoad(work.job.program, work.pass, step.load, work.blocks.fields,
                            staged.upload, work.findResident);
  staged.store = stageStore(work.job, work.pass, step.finished(), work.blocks.fields, staged.upload,
                            staged.download);
}

void Pipeline::queue(const PassOnDevice& work, const Step& step, const Staged& staged,
                     const Slot& slot, cudaStream_t download) {
  const ProfilerRange range("eddyline: queue");
  const auto handOver = [&](cudaStream_t from, cudaStream_t to) {
    check(cudaEventRecord(handover_.get(), from), "ordering streams");
    check(cudaStreamWaitEvent(to, handover_.get()), "ordering streams");
  };
  const bool planar = work.job.grid().planar;
  check(cudaMemcpyAsync(slot.uploaded, slot.pinned, staged.upload.used(), cudaMemcpyHostToDevice,
                        upload_.get()),
        "uploading");

  handOver(upload_.get(), context_.stream());
  if (!step.load.empty())
    device::load({work.blocks, work.blocks.fields[0], work.job.program.unusable}, staged.load,
                 work.counts, context_.stream());
  for (std::size_t i = 0; i < step.stages.size(); ++i)
    work.job.sweep(work.job.program.stages[i], &context_, work.blocks, work.blocks.fields,
                   work.pass.strip(step.stages[i].first).firstBlock,
                   work.pass.blocks(step.stages[i]));
  const StoreBatch& store = staged.store;
  device::store(store.gathered.data, store.gathered.count, planar, false, context_.stream());

  handOver(context_.stream(), download);
  for (const StoreBatch::Copy& copy : store.copies)
    check(cudaMemcpy2DAsync(copy.to, copy.pitch, copy.from, copy.rowBytes, copy.rowBytes, copy.rows,
                            cudaMemcpyDeviceToHost, download),
          "downloading");
  device::store(store.direct.data, store.direct.count, planar, true, download);
  check(cudaEventRecord(slot.done, download), "ordering streams");
}

JobReport Pipeline::run(const PassOnDevice& work, int stepBlocks, std::size_t stagingBytes) {
  const std::vector<Step> steps =
      schedule(work.job.program, work.pass, work.counts == nullptr, stepBlocks);
  const int stepCount = static_cast<int>(steps.size());
  std::vector<Staged> measured(stepCount);
  parallelFor(work.job.threads, stepCount,
              [&](std::int64_t i) { stage(work, steps[i], measured[i]); });

  JobReport report;
  std::size_t uploadBytes = 0;
  std::size_t downloadBytes = 0;
  for (const Staged& staged : measured) {
    uploadBytes = std::max(uploadBytes, roundUp(staged.upload.used(), std::size_t{256}));
    downloadBytes = std::max(downloadBytes, roundUp(staged.download.used(), std::size_t{256}));
    report.uploadedBytes += staged.upload.sampleBytes;
    report.downloadedBytes += staged.store.sampleBytes;
  }
  const std::size_t slotBytes = std::max<std::size_t>(uploadBytes + downloadBytes, 1);
  const int slotCount = static_cast<int>(std::min<std::size_t>(
      std::min({maxSlots, work.job.threads + spareSlots, stepCount}), stagingBytes / slotBytes));
  if (slotCount == 0)
    throw DeviceError(text("So many patches overlap that one step needs ",
                           ceilDiv(slotBytes, mebibyte),
                           " MiB of GPU memory for staging, which is more than is set aside."));

  if (twins_.size() < slotCount * slotBytes || twins_.size() > stagingBytes) {
    releaseStaging();
    twins_ = context_.allocate<std::byte>(slotCount * slotBytes);
  }
  report.deviceBytes = twins_.bytes();
  if (!ring_ || ring_->bytes() < slotCount * uploadBytes) {
    ring_.reset();
    ring_ = std::make_unique<HostMemory>(slotCount * uploadBytes);
    pinHostMemory(*ring_, context_.device(), work.job.threads); // Unpinned is only slower.
  }
  while (static_cast<int>(done_.size()) < slotCount)
    done_.push_back(makeEvent());
  context_.synchronise(); // The other streams may use the twins only once they exist.

  const auto slotOf = [&](int step) {
    std::byte* const twin = twins_.data() + step % slotCount * slotBytes;
    return Slot{ring_->data() + step % slotCount * uploadBytes, twin, twin + uploadBytes,
                done_[step % slotCount].get()};
  };
  // Threads stage steps side by side. Whoever finishes the one that is due queues all that are
  // ready.
  std::vector<std::optional<Staged>> ready(stepCount);
  int queued = 0;
  std::exception_ptr failure;
  std::mutex mutex;
  std::condition_variable advanced;
  const auto takeStep = [&](std::int64_t number, int seat) {
    const auto step = static_cast<int>(number);
    std::unique_lock lock(mutex);
    try {
      advanced.wait(lock, [&] { return step < queued + slotCount || failure; });
      if (failure)
        return;
      lock.unlock();
      context_.choose();
      if (seat == 0)
        work.progress(static_cast<double>(step) / stepCount);
      const Slot slot = slotOf(step);
      check(cudaEventSynchronize(slot.done), "running kernels");
      Staged staged{{}, {}, {slot.pinned, slot.uploaded}, {slot.gathered, slot.gathered}};
      stage(work, steps[step], staged);
      lock.lock();
      ready[step] = std::move(staged);
      for (const bool isDue = step == queued; isDue && queued < stepCount && ready[queued];) {
        const int due = queued;
        lock.unlock();
        queue(work, steps[due], *ready[due], slotOf(due), downloads_[due % 2].get());
        lock.lock();
        ++queued;
        advanced.notify_all();
      }
    } catch (...) {
      if (!lock)
        lock.lock();
      failure = failure ? failure : std::current_exception();
      advanced.notify_all();
    }
  };
  work.progress(0);
  parallelForSeats(std::min(work.job.threads, slotCount), stepCount, takeStep, 1);
  // Also after a failure: nothing may still be writing to memory that is about to be released.
  const cudaError_t status = cudaDeviceSynchronize();
  if (failure)
    std::rethrow_exception(failure);
  check(status, "running kernels");
  return report;
}

} // namespace eddyline
