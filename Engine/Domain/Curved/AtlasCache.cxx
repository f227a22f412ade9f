#include "Domain/Curved/AtlasCache.h"

#include "Domain/Samples.h"
#include "Grid/HostAlgorithms.h"
#include "Platform/Hashes.h"

namespace eddyline {
namespace {

constexpr std::size_t capacity = 2;
constexpr std::int64_t chunkBytes = 1 << 20;

std::uint64_t hashOfArrays(const std::vector<Leaf>& leaves) {
  std::uint64_t bits = 1;
  for (const Leaf& leaf : leaves) {
    bits = hashOf(bits, hashOf(leaf.points.size()));
    for (const ArrayRef& array : leaf.positions) {
      if (array.identity == 0)
        return 0;
      bits =
          hashOf(bits, array.identity, array.version, reinterpret_cast<std::uintptr_t>(array.data),
                 array.type, array.stride[0], array.stride[1], array.stride[2]);
    }
  }
  return bits;
}

/// A hash of this rank's curvilinear points, which it reads in memory order, a chunk at a time.
std::uint64_t hashOfPoints(const PatchStore& points, int threads) {
  struct Chunk {
    const Patch* patch;
    const ArrayRef* array;
    Extent3 box;
  };
  std::list<Patch> patches;
  std::vector<Chunk> chunks;
  for (int number = 0; number < static_cast<int>(points.geometry().size()); ++number) {
    if (!points.isLocal(number) || !points.geometry()[number].curved)
      continue;
    const Patch& patch =
        patches.emplace_back(IndexTransform{{}, points.order()}(points.local(number)));
    for (const ArrayRef& array : patch.values) {
      Index3 size = patch.extent.size();
      const std::int64_t rows = ceilDiv(chunkBytes, size[0] * array.tupleBytes());
      size[2] = static_cast<int>(ceilDiv<std::int64_t>(rows, size[1]));
      size[1] = static_cast<int>(std::min<std::int64_t>(rows, size[1]));
      patch.extent.coarsen(size).forEach([&](Index3 key) {
        chunks.push_back({&patch, &array, Extent3::at(key).refine(size).intersect(patch.extent)});
      });
    }
  }
  std::atomic<std::uint64_t> sum = hashOf(points.order());
  parallelFor(threads, static_cast<std::int64_t>(chunks.size()), [&](std::int64_t i) {
    const auto& [patch, array, box] = chunks[i];
    sum += hashOf(i, hashOfValues(*patch, *array, box));
  });
  return sum;
}

/// The leaves with points as samples. A curvilinear leaf has its positions as its only values.
std::vector<Leaf> pointsOf(std::vector<Leaf> leaves) {
  for (Leaf& leaf : leaves) {
    leaf.cells = false;
    leaf.otherFlags = nullptr;
    Patch bare{};
    bare.values = leaf.positions.empty() ? leaf.arrays.values : leaf.positions;
    leaf.arrays = bare;
  }
  return leaves;
}

} // namespace

AtlasCache::Entry AtlasCache::find(Communicator& ranks, const std::vector<Leaf>& leaves,
                                   const DomainOptions& options, int threads) {
  PatchStore points(ranks, pointsOf(leaves), threads);
  const bool ofCells = ranks.combine(!leaves.empty() && leaves[0].cells, std::logical_or<>{});
  Known found{{nullptr, 0, leaves.size()}, hashOfArrays(leaves), 0};
  std::unique_lock lock(mutex_);
  for (const Known& known : known_)
    if (found.arrays != 0 && found.arrays == known.arrays)
      found.values = known.values;
  lock.unlock();
  if (found.values == 0)
    found.values = hashOfPoints(points, threads);

  found.print =
      hashOf(ranks.combine(found.values, hashOf<std::uint64_t, std::uint64_t>), ranks.rank(),
             ofCells, options.joinPatches, hashOf(options.periodic), options.periodicEndsCoincide);
  for (const PatchGeometry& patch : points.geometry())
    found.print = hashOf(found.print, hashOf(patch.size), patch.curved, patch.rank, patch.leaf);
  const auto isSame = [&](const Known& known) { return known.print == found.print; };
  lock.lock();
  if (const auto known = std::find_if(known_.begin(), known_.end(), isSame); known != known_.end())
    found.atlas = known->atlas;
  lock.unlock();
  if (ranks.combine(found.atlas == nullptr, std::logical_or<>{}))
    found.atlas = std::make_shared<Atlas>(ranks, points, ofCells, options, threads);

  lock.lock();
  known_.remove_if(isSame);
  known_.push_front(found);
  for (; known_.size() > capacity; known_.pop_back())
    for (std::size_t leaf = 0; leaf < known_.back().leaves; ++leaf)
      forget_(known_.back().identityOf(leaf));
  return static_cast<Entry>(found);
}

} // namespace eddyline
