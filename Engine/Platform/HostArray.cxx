#include "Platform/HostArray.h"

#include "Grid/Error.h"

#include <limits>

namespace eddyline {

void Lists::append(const std::vector<Chunk>& chunks, int threads) {
  std::vector<std::int64_t> before{items.size()};
  for (const Chunk& chunk : chunks)
    before.push_back(before.back() + static_cast<std::int64_t>(chunk.items.size()));
  if (before.back() > std::numeric_limits<int>::max())
    fail("A mesh has over 2^31 corners or neighbours on one rank. Use more ranks.");
  if (items.size() == 0)
    items = HostArray<int>(before.back());
  else
    items.grow(before.back());
  parallelFor(threads, static_cast<std::int64_t>(chunks.size()), [&](std::int64_t number) {
    const Chunk& chunk = chunks[number];
    std::copy(chunk.items.begin(), chunk.items.end(), items.data() + before[number]);
    for (std::int64_t i = chunk.first; i < chunk.end; ++i)
      starts[i + 1] += static_cast<int>(before[number]);
  });
}

} // namespace eddyline
