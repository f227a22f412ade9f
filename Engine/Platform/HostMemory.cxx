#include "Platform/HostMemory.h"

#include "Grid/Buffer.h"
#include "Grid/Error.h"
#include "Grid/Threads.h"
#include "Index/Portable.h"

#include <sys/mman.h>

#include <algorithm>

namespace eddyline {
namespace {

constexpr std::size_t page = 4096;
constexpr std::size_t hugePage = std::size_t{2} << 20;

std::size_t mappedSize(std::size_t bytes) {
  return roundUp(std::max(bytes, page), bytes < 8 * hugePage ? page : hugePage);
}

} // namespace

HostMemory::HostMemory(std::size_t bytes) : bytes_(mappedSize(bytes)) {
  void* memory = mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    fail("There is too little host memory for another ", ceilDiv(bytes_, mebibyte),
         " MiB. Ask for fewer results, or use fewer samples or more nodes.");
  madvise(memory, bytes_, MADV_HUGEPAGE);
  data_ = static_cast<std::byte*>(memory);
}

HostMemory::~HostMemory() {
  if (unpin)
    unpin(data_);
  munmap(data_, bytes_);
}

void HostMemory::touch(int threads) const {
  parallelFor(threads, static_cast<std::int64_t>(ceilDiv(bytes_, hugePage)), [&](std::size_t i) {
    for (std::size_t at = i * hugePage; at < std::min(bytes_, (i + 1) * hugePage); at += page)
      data_[at] = std::byte{0};
  });
}

} // namespace eddyline
