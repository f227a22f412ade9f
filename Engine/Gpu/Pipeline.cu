#include "Gpu/Kernels.h"
#include "Gpu/Pipeline.cuh"
#include "Grid/Threads.h"

#include <nvtx3/nvToolsExt.h>
#include <omp.h>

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
    staged.load = stageLoad(work.job.input, work.pass, step.load, staged.upload, work.findResident);
  staged.store = stageStore(work.job, work.pass, step.stages.back(), work.blocks.fields,
                            staged.upload, staged.download);
}

void Pipeline::queue(const PassOnDevice& work, const Step& step, const Staged& staged,
                     const Slot& slot, cudaStream_t download) {
  const ProfilerRange range("eddyline: queue");
  const auto handOver = [&](cudaStream_t from, cudaStream_t to) {
    check(cudaEventRecord(handover_.get(), from), "ordering streams");
    check(cudaStreamWaitEvent(to, handover_.get()), "ordering streams");
  };
  const bool planar = work.job.input.planar;
  check(cudaMemcpyAsync(slot.uploaded, slot.pinned, staged.upload.used(), cudaMemcpyHostToDevice,
                        upload_.get()),
        "uploading");

  handOver(upload_.get(), context_.stream());
  if (!step.load.empty())
    device::load({work.blocks, work.blocks.fields[0]}, staged.load, work.counts, context_.stream());
  for (std::size_t i = 0; i < step.stages.size(); ++i) {
    const Stage& stage = work.job.program.stages[i];
    const StageArgs args = work.job.argsOf(stage, work.blocks, work.blocks.fields,
                                           work.pass.run(step.stages[i].first).firstBlock,
                                           work.pass.blocks(step.stages[i]));
    if (args.blocks > 0)
      std::visit([&](const auto& s) { device::run(s, args, context_.stream()); }, stage.stencil);
  }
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
  const std::vector<Step> steps = schedule(work.job, work.pass, work.counts == nullptr, stepBlocks);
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

  // With no more threads than slots, a slot's previous step has been queued when the next wants it.
  FirstFailure failure;
  const int threads = std::min(work.job.threads, slotCount);
#pragma omp parallel num_threads(threads)
  {
    cudaSetDevice(context_.device());
#pragma omp for ordered schedule(dynamic)
    for (int i = 0; i < stepCount; ++i) {
      std::byte* const twin = twins_.data() + i % slotCount * slotBytes;
      const Slot slot{ring_->data() + i % slotCount * uploadBytes, twin, twin + uploadBytes,
                      done_[i % slotCount].get()};
      Staged staged{{}, {}, {slot.pinned, slot.uploaded}, {slot.gathered, slot.gathered}};
      failure.attempt([&] {
        if (omp_get_thread_num() == 0)
          work.progress(static_cast<double>(i) / stepCount);
        check(cudaEventSynchronize(slot.done), "running kernels");
        stage(work, steps[i], staged);
      });
#pragma omp ordered
      failure.attempt([&] { queue(work, steps[i], staged, slot, downloads_[i % 2].get()); });
    }
  }
  // Also after a failure: nothing may still be writing to memory that is about to be released.
  const cudaError_t status = cudaDeviceSynchronize();
  failure.rethrow();
  check(status, "running kernels");
  return report;
}

} // namespace eddyline
