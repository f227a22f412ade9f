#include "Plan/Pass.h"

#include "Grid/Threads.h"

#include <algorithm>

namespace eddyline {

Pass::Pass(const PatchSet& input, const Occupancy& occupancy, const Extent3& own, Index3 reach,
           int maxRunLength, int threads)
    : samples_(own.refine(input.edge()).grow(reach)) {
  int blocks = 0;
  const auto addRuns = [&](BlockSpan span, bool used) {
    const Extent3::Halves left = span.keys().split(0, own.lo[0]);
    const Extent3::Halves right = left.upper.split(0, own.hi[0]);
    for (const Extent3& part : {left.lower, right.lower, right.upper})
      for (int x = part.lo[0]; x < part.hi[0]; x += maxRunLength) {
        const BlockSpan piece{{{x, part.lo[1], part.lo[2]}},
                              std::min(maxRunLength, part.hi[0] - x)};
        runs_.push_back({piece, blocks, 0, used, own.contains(piece.key)});
        blocks += piece.length;
      }
  };
  const bool allUsed = occupancy.all == occupancy.used;
  occupancy.all.forEachIn(samples_.coarsen(input.edge()), [&](BlockSpan span) {
    allUsed ? addRuns(span, true) : occupancy.used.partition(span, addRuns);
  });
  runs_.push_back({{}, blocks, 0, false, false});
  findPatches(input, threads);
}

void Pass::findPatches(const PatchSet& input, int threads) {
  std::vector<std::vector<int>> runsOf(input.patches.size());
  parallelFor(threads, static_cast<std::int64_t>(runsOf.size()), [&](std::int64_t patch) {
    const Extent3 keys = input.patches[patch].extent.intersect(samples_).coarsen(input.edge());
    const auto end = runs_.end() - 1;
    auto from = runs_.begin();
    keys.lineStarts().forEach([&](Index3 key) {
      const auto before = [&](const BlockRun& r) { return !(key < r.end()); };
      from = from != end && before(*from) ? std::partition_point(from, end, before) : from;
      for (; from != end && from->key < key + Index3::along(0, keys.size(0)); ++from)
        if (from->used)
          runsOf[patch].push_back(static_cast<int>(from - runs_.begin()));
    });
  });

  // A counting sort by run. Filling each run's range from its end leaves firstPatch at its start.
  for (const std::vector<int>& runs : runsOf)
    for (const int run : runs)
      ++runs_[run].firstPatch;
  for (std::size_t run = 1; run < runs_.size(); ++run)
    runs_[run].firstPatch += runs_[run - 1].firstPatch;
  patchNumbers_.resize(runs_.back().firstPatch);
  for (int patch = static_cast<int>(runsOf.size()) - 1; patch >= 0; --patch)
    for (const int run : runsOf[patch])
      patchNumbers_[--runs_[run].firstPatch] = patch;
}

std::int64_t Pass::ownBlocks() const {
  std::int64_t sum = 0;
  for (const BlockRun& run : runs_)
    sum += run.own && run.used ? run.length : 0;
  return sum;
}

PassPlan::PassPlan(const Occupancy& occupancy, Index3 reachInBlocks, std::int64_t maxBlocks) {
  maxBlocks = std::min<std::int64_t>(maxBlocks, std::numeric_limits<int>::max());
  std::vector<Extent3> open{occupancy.all.bounds()};
  while (!open.empty()) {
    const Extent3 keys = open.back();
    open.pop_back();
    if (occupancy.used.count(keys) == 0)
      continue;
    const std::int64_t blocks = occupancy.all.count(keys.grow(reachInBlocks));
    if (blocks <= maxBlocks || keys.size() == Index3::filled(1)) {
      passes.push_back(keys);
      mostBlocks = std::max(mostBlocks, blocks);
      continue;
    }
    // Long rows copy fastest, so axis 0 is cut only once it is much the longest.
    int axis = keys.size(1) > keys.size(2) ? 1 : 2;
    if (keys.size(0) > 16 * keys.size(axis) || keys.size(axis) == 1)
      axis = 0;
    // Cutting in proportion to the passes that it will take leaves them nearly full.
    const std::int64_t parts =
        std::max<std::int64_t>(ceilDiv(blocks + blocks / 8, maxBlocks + 1), 2);
    const auto lower =
        static_cast<int>(std::max<std::int64_t>(keys.size(axis) * (parts / 2) / parts, 1));
    const Extent3::Halves halves = keys.split(axis, keys.lo[axis] + lower);
    open.push_back(halves.upper);
    open.push_back(halves.lower);
  }
}

} // namespace eddyline
