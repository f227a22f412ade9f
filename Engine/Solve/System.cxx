#include "Solve/System.h"
#include "Grid/Threads.h"

namespace eddyline::laplace {
namespace {

/// Numbers the samples of a System's blocks.
struct Slots {
  const System& system;

  TopologyView<3> blocks() const {
    return {system.keys.data(), nullptr, static_cast<int>(system.keys.size())};
  }

  Index3 keyOf(Index3 at) const { return Extent3::at(at).coarsen(system.grid.edge()).lo; }

  std::int64_t of(int block, Index3 at) const {
    return std::int64_t{block} * system.grid.blockSize() +
           (system.grid.planar ? PlaneBlock::offsetOf(at) : VolumeBlock::offsetOf(at));
  }

  std::vector<std::int64_t> of(const std::vector<Index3>& samples) const {
    std::vector<std::int64_t> slots;
    for (const Index3 at : samples)
      slots.push_back(of(blocks().find(keyOf(at)), at));
    return slots;
  }

  std::vector<Index3> existingIn(const Extent3& box) const {
    std::vector<Index3> samples;
    const Index3* const keys = system.keys.data();
    forEachKeyIn(
        box.coarsen(system.grid.edge()), keys, keys + system.keys.size(),
        [](Index3 key) { return key; },
        [&](const Index3& key) {
          const auto block = static_cast<int>(&key - keys);
          box.intersect(Extent3::at(key).refine(system.grid.edge())).forEach([&](Index3 at) {
            if ((system.existing[of(block, at) / 32] >> of(block, at) % 32 & 1) != 0)
              samples.push_back(at);
          });
        });
    return samples;
  }
};

/// Gives the system its blocks, masks and rim. A block may be listed several times, since passes
/// and ghosts overlap, but only one entry has any bits.
void setBlocks(System& system, std::vector<Block>& blocks) {
  const auto isBefore = [](const Block& a, const Block& b) { return a.key < b.key; };
  if (!std::is_sorted(blocks.begin(), blocks.end(), isBefore))
    std::sort(blocks.begin(), blocks.end(), isBefore);
  const int words = system.grid.blockSize() / 32;
  system.keys = {};
  system.existing = system.padded = {};
  system.rims = {};
  for (const Block& block : blocks) {
    if (system.keys.empty() || system.keys.back() != block.key)
      system.keys.push_back(block.key);
    system.existing.resize(system.keys.size() * words);
    system.padded.resize(system.existing.size());
    const std::size_t first = system.existing.size() - words;
    for (int word = 0; word < words; ++word) {
      system.existing[first + word] |= block.unknown[word] | block.rim[word];
      system.padded[first + word] |= block.rim[word];
    }
    if (std::all_of(block.rim, block.rim + words, std::logical_not<>{}))
      continue;
    Rim& rim = system.rims.emplace_back(
        Rim{static_cast<std::int64_t>(system.keys.size()) - 1, block.firstValue, {}});
    std::copy_n(block.rim, words, rim.words);
  }
  if (system.slots() >= std::numeric_limits<int>::max())
    fail("The blocks to solve on hold ", system.slots(),
         " samples on one rank, and the limit is 2^31. Use more ranks, or in Fill Gaps set "
         "MaximumDistance.");
}

/// Reads the slots' positions, last patch first, so that a sample's first copy wins as in a pass.
std::vector<Vector<double>> positionsOf(const Slots& slots, int threads) {
  const std::vector<Patch>& patches = slots.system.grid.patches;
  std::vector<Vector<double>> positions(slots.system.slots());
  for (auto patch = patches.rbegin(); patch != patches.rend(); ++patch) {
    const std::vector<Index3> samples = slots.existingIn(patch->extent);
    parallelFor(threads, static_cast<std::int64_t>(samples.size()), [&](std::int64_t i) {
      positions[slots.of(slots.blocks().find(slots.keyOf(samples[i])), samples[i])] =
          pointAt(*patch, samples[i]);
    });
  }
  return positions;
}

} // namespace

System::System(Run& run, const GridInput& ofGrid, std::vector<Block> blocks, Index3 depth)
    : grid(ofGrid) {
  setBlocks(*this, blocks);
  const Slots slots{*this};
  const auto samplesIn = [&](const Extent3& box) { return slots.existingIn(box); };
  ghosts.push_back({run.ghostsOf(grid, samplesIn)});
  if (depth != Index3::filled(1))
    ghosts.push_back({run.ghostsOf(grid, samplesIn, depth)});
  for (const Index3 at : ghosts.back().exchange.ghosts())
    if (const Index3 key = slots.keyOf(at); blocks.empty() || blocks.back().key != key)
      blocks.push_back({key, {}, {}, 0});
  if (!ghosts.back().exchange.ghosts().empty())
    setBlocks(*this, blocks);
  for (Ghosts& layers : ghosts) {
    layers.sent = slots.of(layers.exchange.sent());
    layers.received = slots.of(layers.exchange.ghosts());
  }
  for (const std::int64_t slot : ghosts[0].received) {
    existing[slot / 32] |= 1U << slot % 32;
    padded[slot / 32] |= 1U << slot % 32;
  }
  if (grid.curved)
    positions = positionsOf(slots, run.threads());
}

} // namespace eddyline::laplace
