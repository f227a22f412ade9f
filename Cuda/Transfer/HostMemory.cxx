#include "Transfer/HostMemory.h"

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
    fail("There is too little host memory for another ", ceilDiv(bytes_, std::size_t{1} << 20),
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

std::vector<std::shared_ptr<HostMemory>> ResultPool::take(const std::vector<std::size_t>& sizes) {
  std::vector<std::unique_ptr<HostMemory>> memories(sizes.size());
  {
    const std::lock_guard lock(mutex_);
    room_ = 0;
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      const std::size_t bytes = mappedSize(sizes[i]);
      const auto fit = std::find_if(idle_.begin(), idle_.end(), [&](const auto& memory) {
        return memory && memory->bytes() >= bytes && memory->bytes() <= bytes + bytes / 8;
      });
      if (fit != idle_.end())
        memories[i] = std::move(*fit);
      room_ += memories[i] ? memories[i]->bytes() : bytes;
    }
    idle_.clear();
  }

  std::vector<std::shared_ptr<HostMemory>> taken;
  for (std::size_t i = 0; i < sizes.size(); ++i)
    taken.emplace_back(memories[i] ? memories[i].release() : new HostMemory(sizes[i]),
                       [pool = weak_from_this()](HostMemory* released) {
                         std::unique_ptr<HostMemory> memory(released);
                         if (const auto alive = pool.lock())
                           alive->giveBack(std::move(memory));
                       });
  return taken;
}

std::size_t ResultPool::idleBytes() const {
  const std::lock_guard lock(mutex_);
  std::size_t sum = 0;
  for (const auto& memory : idle_)
    sum += memory->bytes();
  return sum;
}

void ResultPool::giveBack(std::unique_ptr<HostMemory> memory) {
  const std::lock_guard lock(mutex_);
  if (memory->bytes() <= room_) {
    room_ -= memory->bytes();
    idle_.push_back(std::move(memory));
  }
}

} // namespace eddyline
