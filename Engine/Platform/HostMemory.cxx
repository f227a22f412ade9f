#include "Platform/HostMemory.h"

#include "Grid/Buffer.h"
#include "Grid/Error.h"
#include "Grid/Threads.h"
#include "Index/Portable.h"
#include "Platform/Limits.h"

#include <sys/mman.h>

#include <algorithm>
#include <tuple>

namespace eddyline {
namespace {

constexpr std::size_t page = 4096;
constexpr std::size_t hugePage = std::size_t{2} << 20;
constexpr std::size_t slice = 64 * hugePage;

std::size_t mappedSize(std::size_t bytes) {
  return roundUp(std::max(bytes, page), bytes < 8 * hugePage ? page : hugePage);
}

} // namespace

HostMemory::HostMemory(std::size_t bytes) {
  bytes = mappedSize(bytes);
  requireHostMemory(bytes);
  adopt(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), bytes, 0);
}

void HostMemory::grow(std::size_t bytes) {
  const std::size_t used = this->bytes();
  bytes = mappedSize(bytes);
  if (bytes <= used)
    return;
  requireHostMemory(bytes - used);
  adopt(mremap(data(), used, bytes, MREMAP_MAYMOVE), bytes, used);
}

void HostMemory::adopt(void* memory, std::size_t bytes, std::size_t used) {
  if (memory == MAP_FAILED)
    fail("There is too little host memory for another ", ceilDiv(bytes - used, mebibyte),
         " MiB. Ask for fewer results, or use fewer samples or more nodes.");
  std::ignore = data_.release();
  data_ = {static_cast<std::byte*>(memory), Unmap{bytes}};
  madvise(memory, bytes, MADV_HUGEPAGE);

  // Pages count as used only once touched. So a request for much of the free memory is touched now,
  // for later requests to see, and slice by slice, since other ranks may be doing the same.
  if (bytes - used > slice && 16.0 * (bytes - used) > availableMemory())
    for (std::size_t done = used; done < bytes; done += slice) {
      requireHostMemory(bytes - done);
      touch(OpenMp::maxThreads(), done, std::min(done + slice, bytes));
    }
}

void HostMemory::Unmap::operator()(std::byte* memory) const {
  munmap(memory, bytes);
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
