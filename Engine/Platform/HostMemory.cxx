#include "Platform/HostMemory.h"

#include "Grid/Buffer.h"
#include "Grid/Error.h"
#include "Grid/Threads.h"
#include "Index/Portable.h"
#include "Platform/Limits.h"

#include <sys/mman.h>

#include <algorithm>

namespace eddyline {
namespace {

constexpr std::size_t page = 4096;
constexpr std::size_t hugePage = std::size_t{2} << 20;
constexpr std::size_t slice = 64 * hugePage;

std::size_t mappedSize(std::size_t bytes) {
  return roundUp(std::max(bytes, page), bytes < 8 * hugePage ? page : hugePage);
}

} // namespace

HostMemory::HostMemory(std::size_t bytes) : bytes_(mappedSize(bytes)) {
  requireHostMemory(bytes_);
  void* memory = mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    fail("There is too little host memory for another ", ceilDiv(bytes_, mebibyte),
         " MiB. Ask for fewer results, or use fewer samples or more nodes.");
  data_.reset(static_cast<std::byte*>(memory), [size = bytes_](void* all) { munmap(all, size); });
  madvise(memory, bytes_, MADV_HUGEPAGE);

  // Pages count as used only once touched. So a request for much of the free memory is touched now,
  // for later requests to see, and slice by slice, since other ranks may be doing the same.
  if (bytes_ > slice && 16.0 * bytes_ > availableMemory())
    for (std::size_t done = 0; done < bytes_; done += slice) {
      requireHostMemory(bytes_ - done);
      touch(OpenMp::maxThreads(), done, std::min(done + slice, bytes_));
    }
}

HostMemory::~HostMemory() {
  if (unpin)
    unpin(data());
}

void HostMemory::touch(int threads, std::size_t from, std::size_t to) const {
  parallelFor(threads, static_cast<std::int64_t>(ceilDiv(to - from, hugePage)), [&](std::size_t i) {
    const std::size_t first = from + i * hugePage;
    for (std::size_t at = first; at < std::min(to, first + hugePage); at += page)
      data()[at] = std::byte{0};
  });
}

} // namespace eddyline
