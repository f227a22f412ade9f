#include "Operators/VortexTable/Links.h"

namespace eddyline::table {
namespace {

struct Lookup {
  const GridInput& grid;
  const Streaks& streaks;

  const StreakBlock* from(Index3 key) const {
    return std::partition_point(streaks.blocks.data(), end(),
                                [&](const StreakBlock& block) { return block.key < key; });
  }
  const StreakBlock* end() const { return streaks.blocks.data() + streaks.blocks.size(); }
  const StreakBlock* find(Index3 key) const {
    const StreakBlock* const block = from(key);
    return block != end() && block->key == key ? block : nullptr;
  }

  /// -1 outside.
  int vortexAt(const StreakBlock* block, Index3 at) const {
    const int offset = grid.planar ? PlaneBlock::offsetOf(at) : VolumeBlock::offsetOf(at);
    const std::int64_t streak = block != nullptr ? block->streakAt(offset, grid.planar) : -1;
    return streak < 0 ? -1 : streaks.vortices[streak];
  }
  int vortexAt(Index3 at) const {
    return vortexAt(find(grid.planar ? PlaneBlock::keyOf(at) : VolumeBlock::keyOf(at)), at);
  }

  std::vector<Index3> insideIn(const Extent3& box) const {
    std::vector<Index3> samples;
    const Extent3 keys = box.coarsen(grid.edge());
    keys.lineStarts().forEach([&](Index3 first) {
      for (const StreakBlock* block = from(first);
           block != end() && block->key < first + Index3::along(0, keys.size(0)); ++block)
        box.intersect(Extent3::at(block->key).refine(grid.edge())).forEach([&](Index3 at) {
          if (vortexAt(block, at) >= 0)
            samples.push_back(at);
        });
    });
    return samples;
  }
};

} // namespace

std::vector<Ghost> findLinks(Run& run, const GridInput& grid, Streaks& streaks,
                             std::vector<Link>& links) {
  if (streaks.passes > 1)
    std::sort(streaks.blocks.begin(), streaks.blocks.end(),
              [](const StreakBlock& a, const StreakBlock& b) { return a.key < b.key; });
  const Lookup lookup{grid, streaks};
  const int axes = grid.planar ? 2 : 3;
  const auto link = [&](int a, int b) {
    if (a >= 0 && b >= 0 && a != b && (links.empty() || links.back() != Link{a, b}))
      links.push_back({a, b});
  };

  for (const StreakBlock& block : streaks.blocks)
    for (int axis = 0; axis < axes && streaks.passes > 1; ++axis) {
      const Index3 back = Index3::along(axis, -1);
      const Extent3 samples = Extent3::at(block.key).refine(grid.edge());
      if (const StreakBlock* const other = lookup.find(block.key + back);
          other != nullptr && other->pass != block.pass)
        samples.split(axis, samples.lo[axis] + 1).lower.forEach([&](Index3 at) {
          link(lookup.vortexAt(&block, at), lookup.vortexAt(other, at + back));
        });
    }

  const GhostExchange exchange =
      run.ghostsOf(grid, [&](const Extent3& box) { return lookup.insideIn(box); });
  std::vector<double> sent;
  for (const Index3 at : exchange.sent())
    sent.push_back(lookup.vortexAt(at));
  std::vector<Ghost> ghosts;
  for (const double vortex : exchange(sent))
    ghosts.push_back({exchange.ghosts()[ghosts.size()], static_cast<int>(vortex)});
  for (const Ghost& ghost : ghosts)
    for (int face = 0; face < 2 * axes; ++face)
      link(ghost.vortex, lookup.vortexAt(ghost.at + Index3::along(face / 2, face % 2 * 2 - 1)));
  std::sort(ghosts.begin(), ghosts.end(),
            [](const Ghost& a, const Ghost& b) { return a.at < b.at; });
  return ghosts;
}

} // namespace eddyline::table
