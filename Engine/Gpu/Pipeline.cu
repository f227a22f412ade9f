#include "Gpu/Kernels.h"
#include "Gpu/Pipeline.cuh"
#include "Grid/Threads.h"
#include "Platform/CallersGpu.h"

#include <nvtx3/nvToolsExt.h>

#include <optional>

namespace eddyline {
namespace {

/// The slots beyond one for each thread. They hold the rounds that are on the device.
constexpr int spareSlots = 4;

/// Names a stretch of host work in a profiler's timeline.
struct ProfilerRange {
  explicit ProfilerRange(const char* name) { nvtxRangePushA(name); }
  ~ProfilerRange() { nvtxRangePop(); }
};

std::set<const std::byte*> findPinnedArrays(const GridInput& grid) {
  std::set<const std::byte*> pinned;
  for (const Patch& patch : grid.patches)
    for (const ArrayRef& array : patch.values) {
      const FlatIndex<3> offsets = patch.offsetsIn(array);
      if (!patch.listing &&
          patch.extent.count() * array.tupleBytes() >= std::int64_t{HostMemory::worthPinning} &&
          isPinned(array.data + offsets(patch.extent.lo)) &&
          isPinned(array.data + offsets(patch.extent.hi - Index3::filled(1))))
        pinned.insert(array.data);
    }
  return pinned;
}

} // namespace

bool isPinned(const std::byte* memory) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, memory), "asking where memory is");
  return attributes.type == cudaMemoryTypeHost;
}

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

void Pipeline::pack(const PassOnDevice& work, const Round& round, Packed& packed) const {
  const ProfilerRange range("eddyline: pack");
  packed.upload.pinned = &pinned_;
  packed.upload.onDevice = &packed.download;
  packed.upload.listed = &work.listed;
  if (!round.load.empty())
    packed.load = packLoad(work.job.program, work.pass, round.load, work.blocks.fields,
                           packed.upload, work.findResident);
  packed.store = packStore(work.job, work.pass, round.finished(), work.blocks.fields, packed.upload,
                           packed.download);
}

void Pipeline::queue(const PassOnDevice& work, const Round& round, const Packed& packed,
                     const Slot& slot, cudaStream_t download) {
  const ProfilerRange range("eddyline: queue");
  const auto handOver = [&](cudaStream_t from, cudaStream_t to) {
    check(cudaEventRecord(handover_.get(), from), "ordering streams");
    check(cudaStreamWaitEvent(to, handover_.get()), "ordering streams");
  };
  const bool planar = work.job.grid().planar;
  check(cudaMemcpyAsync(slot.uploaded, slot.pinned, packed.upload.used(), cudaMemcpyHostToDevice,
                        upload_.get()),
        "uploading");
  for (const RowsCopy& copy : packed.upload.copies)
    check(cudaMemcpy2DAsync(copy.to, copy.rowBytes, copy.from, copy.pitch, copy.rowBytes, copy.rows,
                            cudaMemcpyHostToDevice, upload_.get()),
          "uploading");

  handOver(upload_.get(), context_.stream());
  if (!round.load.empty())
    device::load({work.blocks, work.blocks.fields[0], work.job.program.unusable}, packed.load,
                 work.counts, context_.stream());
  for (std::size_t i = 0; i < round.stages.size(); ++i)
    work.job.sweep(work.job.program.stages[i], &context_, work.blocks, work.blocks.fields,
                   work.pass.strip(round.stages[i].first).firstBlock,
                   work.pass.blocks(round.stages[i]));
  const StoreBatch& store = packed.store;
  device::store(store.tasks, store.gathered, planar, false, context_.stream());
  if (work.extremes != nullptr)
    device::addExtremes(store.tasks, store.gathered + store.direct, planar, work.extremes,
                        context_.stream());

  handOver(context_.stream(), download);
  for (const RowsCopy& copy : store.copies)
    check(cudaMemcpy2DAsync(copy.to, copy.pitch, copy.from, copy.rowBytes, copy.rowBytes, copy.rows,
                            cudaMemcpyDeviceToHost, download),
          "downloading");
  device::store(store.tasks + store.gathered, store.direct, planar, true, download);
  check(cudaEventRecord(slot.done, download), "ordering streams");
}

JobReport Pipeline::run(const PassOnDevice& work, int roundBlocks, std::size_t stagingBytes) {
  const std::vector<Round> rounds =
      schedule(work.job.program, work.pass, work.counts == nullptr, roundBlocks);
  const int roundCount = static_cast<int>(rounds.size());
  pinned_ = findPinnedArrays(work.job.grid());
  std::vector<Packed> measured(roundCount);
  parallelFor(work.job.threads, roundCount,
              [&](std::int64_t i) { pack(work, rounds[i], measured[i]); });

  JobReport report;
  std::size_t uploadBytes = 0;
  std::size_t downloadBytes = 0;
  for (const Packed& packed : measured) {
    uploadBytes = std::max(uploadBytes, roundUp(packed.upload.used(), std::size_t{256}));
    downloadBytes = std::max(downloadBytes, roundUp(packed.download.used(), std::size_t{256}));
    report.uploadedBytes += packed.upload.sampleBytes;
    report.downloadedBytes += packed.store.sampleBytes;
  }
  const std::size_t slotBytes = std::max<std::size_t>(uploadBytes + downloadBytes, 1);
  const int slotCount = static_cast<int>(std::min<std::size_t>(
      std::min({maxSlots, work.job.threads + spareSlots, roundCount}), stagingBytes / slotBytes));
  if (slotCount == 0)
    throw DeviceError(text("So many patches overlap that one round of loading needs ",
                           ceilDiv(slotBytes, mebibyte),
                           " MiB of GPU memory for staging, which is more than is set aside."));

  if (deviceSlots_.size() < slotCount * slotBytes || deviceSlots_.size() > stagingBytes) {
    releaseStaging();
    deviceSlots_ = context_.allocate<std::byte>(slotCount * slotBytes);
  }
  report.deviceBytes = deviceSlots_.bytes();
  if (!hostSlots_ || hostSlots_->bytes() < slotCount * uploadBytes) {
    hostSlots_.reset();
    hostSlots_ = std::make_unique<HostMemory>(slotCount * uploadBytes);
    pinHostMemory(*hostSlots_, context_.device(), work.job.threads); // Unpinned is only slower.
  }
  while (static_cast<int>(done_.size()) < slotCount)
    done_.push_back(makeEvent());
  context_.synchronise(); // The other streams may use the slots only once they exist.

  const auto slotOf = [&](int round) {
    std::byte* const onDevice = deviceSlots_.data() + round % slotCount * slotBytes;
    return Slot{hostSlots_->data() + round % slotCount * uploadBytes, onDevice,
                onDevice + uploadBytes, done_[round % slotCount].get()};
  };
  // Threads pack rounds in parallel. Whoever finishes the due round queues all that are ready.
  std::vector<std::optional<Packed>> ready(roundCount);
  int queued = 0;
  std::exception_ptr failure;
  std::mutex mutex;
  std::condition_variable advanced;
  const auto takeRound = [&](std::int64_t number, int seat) {
    const auto round = static_cast<int>(number);
    std::unique_lock lock(mutex);
    try {
      advanced.wait(lock, [&] { return round < queued + slotCount || failure; });
      if (failure)
        return;
      lock.unlock();
      context_.choose();
      if (seat == 0)
        work.progress(static_cast<double>(round) / roundCount);
      const Slot slot = slotOf(round);
      check(cudaEventSynchronize(slot.done), "running kernels");
      Packed packed{{}, {}, {slot.pinned, slot.uploaded}, {slot.gathered, slot.gathered}};
      pack(work, rounds[round], packed);
      lock.lock();
      ready[round] = std::move(packed);
      for (const bool isDue = round == queued; isDue && queued < roundCount && ready[queued];) {
        const int due = queued;
        lock.unlock();
        queue(work, rounds[due], *ready[due], slotOf(due), downloads_[due % 2].get());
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
  const Heartbeat silent({}); // Rounds report progress, and stop cleanly if that throws.
  // With nothing to stage, further threads would only wait, on cores that a reader can use.
  const bool stagesLittle = !pinned_.empty() && uploadBytes < mebibyte / 4;
  parallelForSeats(std::min({work.job.threads, slotCount, stagesLittle ? 2 : maxSlots}), roundCount,
                   takeRound, 1);
  // Wait even after a failure: nothing may still write to memory that is about to be released.
  cudaError_t status = cudaSuccess;
  for (const cudaStream_t stream :
       {upload_.get(), context_.stream(), downloads_[0].get(), downloads_[1].get()})
    status = std::max(status, cudaStreamSynchronize(stream));
  if (failure)
    std::rethrow_exception(failure);
  check(status, "running kernels");
  return report;
}

} // namespace eddyline
