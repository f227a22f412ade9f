#include "Platform/HostArray.h"

#include "Grid/Error.h"

#include <limits>

namespace eddyline {

Row<const int> Lists::Stock::keepChunk() {
  const auto size = static_cast<std::int64_t>(chunk.size());
  if (slabs.empty() || used + size > slabs.back().size()) {
    slabs.emplace_back(slabs.empty() ? size : std::max(size, std::int64_t{1} << 23));
    used = 0;
  }
  int* const first = slabs.back().data() + std::exchange(used, used + size);
  std::copy(chunk.begin(), chunk.end(), first);
  chunk.clear();
  return {first, first + size};
}

void Lists::join(const std::vector<Row<const int>>& chunks, int threads) {
  std::vector<std::int64_t> before{0};
  for (const Row<const int>& chunk : chunks)
    before.push_back(before.back() + chunk.size());
  if (before.back() > std::numeric_limits<int>::max())
    fail("A mesh has over 2^31 corners or neighbours on one rank. Use more ranks.");
  items = HostArray<int>(starts[size()] = static_cast<int>(before.back()));
  parallelFor(threads, static_cast<std::int64_t>(chunks.size()), [&](std::int64_t chunk) {
    std::copy(chunks[chunk].begin(), chunks[chunk].end(), items.data() + before[chunk]);
    for (std::int64_t i = chunk * chunkSize;
         i < std::min<std::int64_t>(size(), (chunk + 1) * chunkSize); ++i)
      starts[i] += static_cast<int>(before[chunk]);
  });
}

} // namespace eddyline
