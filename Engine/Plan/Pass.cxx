#include "Plan/Pass.h"

#include "Grid/Threads.h"

#include <algorithm>

namespace eddyline {

Pass::Pass(const Program& program, const Occupancy& occupancy, const Extent3& own, int stripLength)
    : grid_(program.grid), samples_(own.refine(grid_.edge()).grow(program.reach())) {
  int blocks = 0;
  const auto addStrips = [&](BlockSpan span, bool used) {
    const Extent3::Halves left = span.keys().split(0, own.lo[0]);
    const Extent3::Halves right = left.upper.split(0, own.hi[0]);
    for (const Extent3& part : {left.lower, right.lower, right.upper})
      for (int x = part.lo[0]; x < part.hi[0]; x += stripLength) {
        const BlockSpan strip{{{x, part.lo[1], part.lo[2]}}, std::min(stripLength, part.hi[0] - x)};
        strips_.push_back({strip, blocks, 0, used, own.contains(strip.key)});
        blocks += strip.length;
      }
  };
  const bool allUsed = occupancy.all == occupancy.used;
  occupancy.all.forEachIn(samples_.coarsen(grid_.edge()), [&](BlockSpan span) {
    allUsed ? addStrips(span, true) : occupancy.used.partition(span, addStrips);
  });
  strips_.push_back({{}, blocks, 0, false, false});
}

void Pass::findPatches(int threads) {
  const auto firstPatchFrom = [&](auto isBelow) {
    const auto lattice =
        std::partition_point(grid_.lattices.begin(), grid_.lattices.end(), isBelow);
    return static_cast<int>(lattice != grid_.lattices.end() ? lattice->firstPatch
                                                            : grid_.patches.size());
  };
  const Extent3 own = samples_.coarsen(grid_.edge());
  const int first = firstPatchFrom([&](auto& lattice) { return lattice.keys.hi[2] <= own.lo[2]; });
  const int last = firstPatchFrom([&](auto& lattice) { return lattice.keys.lo[2] < own.hi[2]; });
  std::vector<std::vector<int>> stripsOf(last - first);
  parallelFor(threads, static_cast<std::int64_t>(stripsOf.size()), [&](std::int64_t patch) {
    const Patch& part = grid_.patches[first + patch];
    const Extent3 box = part.extent.intersect(samples_), keys = box.coarsen(grid_.edge());
    const auto end = strips_.end() - 1;
    auto from = strips_.begin();
    if (part.listing) { // Its box may have far more rows than there are strips.
      from = std::partition_point(from, end, [&](const Strip& r) { return r.key[2] < keys.lo[2]; });
      for (const ListingView listing = part.listed(); from != end && from->key[2] < keys.hi[2];
           ++from)
        if (part.listing->samples.mayMeet(
                listing.toOwn(from->keys().refine(grid_.edge()).intersect(box))))
          stripsOf[patch].push_back(static_cast<int>(from - strips_.begin()));
      return;
    }
    keys.lineStarts().forEach([&](Index3 key) {
      const auto before = [&](const Strip& r) { return !(key < r.end()); };
      from = from != end && before(*from) ? std::partition_point(from, end, before) : from;
      for (; from != end && from->key < key + Index3::along(0, keys.size(0)); ++from)
        if (from->used)
          stripsOf[patch].push_back(static_cast<int>(from - strips_.begin()));
    });
  });

  // A counting sort by strip. Filling each range from its end leaves firstPatch at its start.
  for (const std::vector<int>& strips : stripsOf)
    for (const int strip : strips)
      ++strips_[strip].firstPatch;
  for (std::size_t strip = 1; strip < strips_.size(); ++strip)
    strips_[strip].firstPatch += strips_[strip - 1].firstPatch;
  patchNumbers_.resize(strips_.back().firstPatch);
  for (int patch = static_cast<int>(stripsOf.size()) - 1; patch >= 0; --patch)
    for (const int strip : stripsOf[patch])
      patchNumbers_[--strips_[strip].firstPatch] = first + patch;
}

std::int64_t Pass::ownBlocks() const {
  std::int64_t sum = 0;
  for (const Strip& strip : strips_)
    sum += strip.own && strip.used ? strip.length : 0;
  return sum;
}

PassPlan::PassPlan(const Occupancy& occupancy, Index3 reachInBlocks, double most) {
  const auto maxBlocks =
      static_cast<std::int64_t>(std::min<double>(most, std::numeric_limits<int>::max()));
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
    // Cutting the box in proportion to the passes that it will need leaves them nearly full.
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
