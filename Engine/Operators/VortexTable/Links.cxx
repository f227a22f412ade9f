#include "Operators/VortexTable/Links.h"

#include "Domain/Unstructured/MeshGraph.h"
#include "Grid/Threads.h"

namespace eddyline::table {
namespace {

void addLink(std::vector<Link>& links, int a, int b) {
  if (a >= 0 && b >= 0 && a != b && (links.empty() || links.back() != Link{a, b}))
    links.push_back({a, b});
}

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
    const std::int64_t streak = block != nullptr ? block->streakAt(offset) : -1;
    return streak < 0 ? -1 : streaks.vortices[streak];
  }
  int vortexAt(Index3 at) const {
    return vortexAt(find(grid.planar ? PlaneBlock::keyOf(at) : VolumeBlock::keyOf(at)), at);
  }

  std::vector<Index3> insideIn(const Extent3& box) const {
    std::vector<Index3> samples;
    forEachKeyIn(
        box.coarsen(grid.edge()), streaks.blocks.data(), end(),
        [](const StreakBlock& block) { return block.key; },
        [&](const StreakBlock& block) {
          box.intersect(Extent3::at(block.key).refine(grid.edge())).forEach([&](Index3 at) {
            if (vortexAt(&block, at) >= 0)
              samples.push_back(at);
          });
        });
    return samples;
  }
};

/// The inside samples of one level of a tower.
struct LevelLookup : Lookup {
  const GridInput::Placement& placed;
  SampleSet samples; ///< All that the level has, on any rank and in its own indices.
};

/// Where an inside sample may touch a coarser level: for a cell across a face,
/// and for a point in its own place.
struct Reaching {
  Index3 at;
  int level, vortex;
};

/// The vortex that this rank has at such a place on a coarser level, or -1.
int vortexReached(const Tower& tower, const std::vector<LevelLookup>& levels,
                  const Reaching& from) {
  Index3 at = from.at;
  for (int level = from.level; level > 0; --level) {
    const Nesting& nesting = tower.levels[level].toCoarser;
    if (!tower.cells && !nesting.isFirstChild(at))
      return -1;
    at = nesting(at);
    const LevelLookup& coarse = levels[level - 1];
    if (const int vortex = coarse.vortexAt(coarse.placed.toGrid(at));
        vortex >= 0 || (tower.cells && coarse.samples.contains(at)))
      return vortex;
  }
  return -1;
}

/// Collective. Links the samples of a graph with their neighbours on other ranks.
void linkHalo(Run& run, const Lookup& lookup, std::vector<Link>& links) {
  const MeshGraph& graph = *lookup.grid.graph;
  const auto vortexOf = [&](int sample) {
    const Slot slot = slotAt<VolumeBlock>(sample);
    return lookup.vortexAt(VolumeBlock::sampleAt(Index3::along(0, slot.block), slot.offset));
  };
  const std::vector<int> theirs = run.haloOf(graph, vortexOf);
  for (const SampleTile& tile : graph.halo->samples.tiles())
    tile.forEach([&](Index3 at, int tuple) {
      for (const int other :
           graph.neighbours[tile.key[0] * VolumeBlock::size + VolumeBlock::offsetOf(at)])
        addLink(links, theirs[tuple], theirs[tuple] < 0 ? -1 : vortexOf(other));
    });
}

} // namespace

void linkLevels(Run& run, const Tower& tower, const std::vector<Streaks>& streaks,
                std::vector<Link>& links) {
  std::vector<LevelLookup> levels;
  for (const Tower::Level& level : tower.levels)
    for (std::size_t grid = 0; grid < streaks.size(); ++grid)
      for (const GridInput::Placement& placed : run.grids()[grid].lattices)
        if (placed.lattice == &run.domain().lattices()[level.lattice])
          levels.push_back({{run.grids()[grid], streaks[grid]},
                            placed,
                            placed.lattice->samples(run.domain().store().geometry())});

  std::vector<std::vector<Reaching>> bySeat(run.threads());
  for (int number = 1; number < static_cast<int>(levels.size()); ++number) {
    const LevelLookup& level = levels[number];
    const StreakBlock* const first = level.from(level.placed.keys.lo);
    const IndexTransform fromGrid = level.placed.toGrid.inverse();
    const std::int64_t blocks = level.from(level.placed.keys.hi - Index3::along(2, 1)) - first;
    parallelForSeats(run.threads(), blocks, [&](std::int64_t block, int seat) {
      Extent3::at(first[block].key).refine(level.grid.edge()).forEach([&](Index3 inGrid) {
        const int vortex = level.vortexAt(first + block, inGrid);
        if (vortex >= 0 && !tower.cells &&
            tower.levels[number].toCoarser.isFirstChild(fromGrid(inGrid)))
          bySeat[seat].push_back(
              {tower.levels[number].cycle.wrap(fromGrid(inGrid)), number, vortex});
        for (int face = 0; face < 6 && vortex >= 0 && tower.cells; ++face)
          if (const Index3 at = tower.levels[number].cycle.wrap(
                  fromGrid(inGrid) + Index3::along(face / 2, face % 2 * 2 - 1));
              !level.placed.lattice->flat(face / 2) && !level.samples.contains(at))
            bySeat[seat].push_back({at, number, vortex});
      });
    });
  }
  for (std::size_t seat = 1; seat < bySeat.size(); ++seat)
    bySeat[0].insert(bySeat[0].end(), bySeat[seat].begin(), bySeat[seat].end());
  const std::vector<Reaching> all = run.concatenate(std::move(bySeat[0]));
  std::vector<int> reached(all.size());
  parallelFor(run.threads(), static_cast<std::int64_t>(all.size()),
              [&](std::int64_t i) { reached[i] = vortexReached(tower, levels, all[i]); });
  for (std::size_t i = 0; i < all.size(); ++i)
    addLink(links, all[i].vortex, reached[i]);
}

std::vector<Ghost> findLinks(Run& run, const GridInput& grid, Streaks& streaks,
                             std::vector<Link>& links) {
  if (streaks.passes > 1)
    std::sort(streaks.blocks.begin(), streaks.blocks.end(),
              [](const StreakBlock& a, const StreakBlock& b) { return a.key < b.key; });
  const Lookup lookup{grid, streaks};
  if (grid.graph) {
    linkHalo(run, lookup, links);
    return {};
  }
  const int axes = grid.planar ? 2 : 3;

  for (const StreakBlock& block : streaks.blocks)
    for (int axis = 0; axis < axes && streaks.passes > 1; ++axis) {
      const Index3 back = Index3::along(axis, -1);
      const Extent3 samples = Extent3::at(block.key).refine(grid.edge());
      if (const StreakBlock* const other = lookup.find(block.key + back);
          other != nullptr && other->pass != block.pass)
        samples.split(axis, samples.lo[axis] + 1).lower.forEach([&](Index3 at) {
          addLink(links, lookup.vortexAt(&block, at), lookup.vortexAt(other, at + back));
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
      addLink(links, ghost.vortex,
              lookup.vortexAt(ghost.at + Index3::along(face / 2, face % 2 * 2 - 1)));
  std::sort(ghosts.begin(), ghosts.end(),
            [](const Ghost& a, const Ghost& b) { return a.at < b.at; });
  return ghosts;
}

} // namespace eddyline::table
