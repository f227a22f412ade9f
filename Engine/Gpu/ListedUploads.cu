#include "Gpu/ListedUploads.cuh"
#include "Gpu/Pipeline.cuh"
#include "Grid/Threads.h"
#include "Platform/StreamCopy.h"

namespace eddyline {

void ListedUploads::copy(std::byte* to, const std::byte* from, std::size_t bytes, int threads) {
  constexpr std::size_t slotBytes = 2 * mebibyte;
  if (bytes < HostMemory::worthPinning || (isPinned(from) && isPinned(from + bytes - 1))) {
    context_.copy(to, from, bytes);
    return context_.synchronise();
  }
  if (copied_.size() < 2U * threads) {
    staging_ = std::make_unique<HostMemory>(2 * threads * slotBytes);
    pinHostMemory(*staging_, context_.device(), threads); // Unpinned is only slower.
    while (copied_.size() < 2U * threads)
      copied_.push_back(makeEvent());
  }
  std::vector<int> turns(threads);
  const Heartbeat silent({}); // An abort would release memory that the copies still write.
  parallelForSeats(
      threads, ceilDiv(bytes, slotBytes),
      [&](std::int64_t part, int seat) {
        const int slot = 2 * seat + turns[seat]++ % 2;
        const std::size_t first = part * slotBytes, size = std::min(slotBytes, bytes - first);
        std::byte* const staged = staging_->data() + slot * slotBytes;
        check(cudaEventSynchronize(copied_[slot].get()), "uploading");
        StreamCopier()(staged, from + first, size);
        context_.copy(to + first, staged, size);
        check(cudaEventRecord(copied_[slot].get(), context_.stream()), "uploading");
      },
      1);
  context_.synchronise();
}

std::size_t ListedUploads::bytesOf(const Listing& listing) {
  return listing.samples.tiles().size() * sizeof(SampleTile) +
         (listing.samples.table().size() + listing.entries.size()) * sizeof(int);
}

void ListedUploads::forgetExpired() {
  for (auto kept = kept_.begin(); kept != kept_.end();)
    kept = kept->second.onHost.expired() ? kept_.erase(kept) : std::next(kept);
}

} // namespace eddyline
