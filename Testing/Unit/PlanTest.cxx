// The GPU's planner, scheduler and cache, which are plain C++ and so need no GPU.
#include "Grid/HostContext.h"
#include "Operators/Smooth/Smooth.h"
#include "Plan/MemoryPlan.h"
#include "Plan/ResidentCache.h"
#include "Plan/Schedule.h"
#include "Plan/StoreBatch.h"
#include "Ramp.h"

#include <random>
#include <set>

namespace eddyline {
namespace {

/// A Gaussian on random cubes, as a program of three stages.
struct Scene {
  std::mt19937 random;
  Ramp ramp;
  Communicator alone;
  DomainCaches caches{AtlasCache([](std::uintptr_t) {})};
  std::optional<Domain> domain;
  std::vector<GridInput> grids;
  std::optional<Program> program;
  std::optional<Occupancy> occupancy;

  explicit Scene(int seed, int cubes = 6) : random(seed), ramp(13, cubes) {
    for (std::size_t n = 0; n < ramp.leaves.size(); ++n) { // Apart along x, so that none overlap.
      const Index3 corner{{15 * static_cast<int>(n), int(random() % 40), int(random() % 40)}};
      ramp.leaves[n].points = Extent3::ofSize(Index3::filled(13)).shift(corner);
    }
    replan();
  }

  void replan() {
    Smooth smooth;
    smooth.sigma = {{1, 3, 1}};
    grids =
        domain.emplace(alone, ramp.leaves, DomainOptions{}, caches, 1).makeGrids({{{4, 12, 4}}});
    smooth.write(program.emplace(*domain, grids[0]), 0, Use::results);
    occupancy.emplace(findUsedBlocks(*program, 1), *program);
  }

  Pass wholePass() const { return {*program, *occupancy, occupancy->all.bounds(), 3, 1}; }

  /// The blocks that patches touch.
  std::set<Index3> usedKeys() const {
    std::set<Index3> keys;
    for (const Patch& patch : grids[0].patches)
      patch.extent.coarsen(VolumeBlock::edges()).forEach([&](Index3 key) { keys.insert(key); });
    return keys;
  }
};

TEST(Program, ReachesAsFarAsItsStagesAndItsConsumerTogether) {
  Scene scene(0);
  EXPECT_EQ(scene.program->reach(), (Index3{{4, 12, 4}}));
  scene.program->consumer.reach = {{2, 0, 1}};
  EXPECT_EQ(scene.program->reach(), (Index3{{6, 12, 5}}));
}

TEST(Occupancy, AddsOnlyTheEmptyBlocksThatLieBetweenUsedOnes) {
  Scene scene(0, 3);
  const Index3 corners[] = {{{0, 0, 0}}, {{16, 16, 0}}, {{800, 800, 800}}};
  for (int n = 0; n < 3; ++n)
    scene.ramp.leaves[n].points = Extent3::ofSize(Index3::filled(13)).shift(corners[n]);
  scene.replan();
  const Extent3 everywhere = scene.occupancy->all.bounds();
  EXPECT_EQ(scene.occupancy->used.count(everywhere), 24);
  EXPECT_EQ(scene.occupancy->all.count(Extent3::at(Index3::filled(100)).grow(9)), 8);
  // Values go along x from the first cube to this block, and along y from there to the second.
  EXPECT_EQ(scene.occupancy->all.count(Extent3::at({{2, 1, 0}})), 1);
}

TEST(MemoryPlan, GivesEachUsedBlockToOnePassThatFits) {
  for (int seed = 0; seed < 20; ++seed) {
    const Scene scene(seed);
    const std::size_t budget = (900 + 100 * seed) << 10;
    const MemoryPlan plan(*scene.program, *scene.occupancy, budget, true, 4);
    EXPECT_TRUE(seed > 0 || plan.passes.passes.size() > 1);
    std::multiset<Index3> owned;
    for (const Extent3& keys : plan.passes.passes) {
      const Pass pass(*scene.program, *scene.occupancy, keys, plan.stripLength(), 1);
      BlockGrid<3> grid = pass.makeGrid(HostContext(1));
      for (const FieldSpec& field : scene.program->fields)
        grid.addField(HostContext(1), field, std::size_t{VolumeBlock::size} * pass.blocks());
      EXPECT_LE(grid.bytes() + scene.program->tables.size() + plan.stagingBytes, budget);
      for (int n = 0; n < pass.stripCount(); ++n)
        if (pass.strip(n).own && pass.strip(n).used)
          pass.strip(n).keys().forEach([&](Index3 key) { owned.insert(key); });
    }
    const std::set<Index3> used = scene.usedKeys();
    EXPECT_EQ(owned, std::multiset(used.begin(), used.end()));
  }
}

TEST(MemoryPlan, BlamesTheLimitOrTheGpu) {
  const Scene scene(0);
  EXPECT_THROW(MemoryPlan(*scene.program, *scene.occupancy, 20000, false, 4), DeviceError);
  try {
    ADD_FAILURE() << MemoryPlan(*scene.program, *scene.occupancy, 20000, true, 4).gridBytes();
  } catch (const Error& error) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "MemoryLimit is", error.what());
  }
}

TEST(Schedule, RunsEachStageOnEachStripOnceAndAfterAllThatItReads) {
  for (int seed = 0; seed < 20; ++seed) {
    const Scene scene(seed);
    const Pass pass = scene.wholePass();
    std::vector<int> done(4); // Strips that are loaded, and that are through each stage.
    for (const Round& round : schedule(*scene.program, pass, false, 1 + seed)) {
      EXPECT_EQ(std::exchange(done[0], round.load.last), round.load.first);
      for (int stage = 0; stage < 3; ++stage) {
        const StripRange range = round.stages[stage];
        EXPECT_EQ(std::exchange(done[stage + 1], range.last), range.first);
        const Index3 reach = scene.grids[0].inBlocks(scene.program->stages[stage].reach);
        for (int n = range.first; n < range.last; ++n)
          for (int later = done[stage]; later < pass.stripCount(); ++later)
            ASSERT_TRUE(
                pass.strip(n).keys().grow(reach).intersect(pass.strip(later).keys()).empty());
      }
    }
    EXPECT_EQ(done, std::vector(4, pass.stripCount()));
  }
}

/// A job whose result has an array for each leaf.
struct Stored {
  std::vector<std::vector<float>> values;
  std::vector<ResultTarget> targets{1};
  Job job;
  BlockGrid<3> blocks;

  explicit Stored(const Scene& scene)
      : values(scene.ramp.values), job{*scene.program, targets, 0, 1, {}},
        blocks(scene.wholePass().makeGrid(HostContext(1))) {
    for (std::vector<float>& leaf : values)
      targets[0].leaves.push_back({reinterpret_cast<std::byte*>(leaf.data()), ScalarType::float32,
                                   1, reinterpret_cast<std::uintptr_t>(&leaf), 1});
    for (const FieldSpec& field : scene.program->fields)
      blocks.addField(HostContext(1), field,
                      std::size_t{VolumeBlock::size} * blocks.topology().blocks);
  }

  void keepIn(ResidentCache& cache, const Scene& scene, LoadCounts loaded = {}) const {
    cache.keep(job, blocks, std::make_shared<Occupancy>(*scene.occupancy),
               signatureOf(*scene.program), loaded);
  }
};

TEST(StoreBatch, CopiesEachResultSampleOnce) {
  const Scene scene(1);
  Stored stored(scene);
  const Pass pass = scene.wholePass();
  Bytes up(mebibyte), down(mebibyte);
  Staging upload(up.data(), up.data()), download(down.data(), down.data());
  for (std::vector<float>& leaf : stored.values)
    std::fill(leaf.begin(), leaf.end(), 0);
  for (const RowsCopy& copy : packStore(stored.job, pass, {0, pass.stripCount()},
                                        stored.blocks.fieldViews(), upload, download)
                                  .copies)
    for (std::size_t row = 0; row < copy.rows; ++row)
      std::for_each_n(reinterpret_cast<float*>(copy.to + row * copy.pitch), copy.rowBytes / 4,
                      [](float& visits) { ++visits; });
  for (const std::vector<float>& leaf : stored.values)
    EXPECT_EQ(leaf, std::vector<float>(leaf.size(), 1));
}

TEST(ResidentCache, FindsOnlyCurrentValues) {
  Scene scene(2);
  ResidentCache cache;
  Stored(scene).keepIn(cache, scene);
  const std::vector<std::uint64_t> signature = signatureOf(*scene.program);
  ASSERT_EQ(cache.lookUp(scene.grids[0]).size(), 1U);
  EXPECT_EQ(cache.lookUp(scene.grids[0])[0]->signature, signature);

  const auto segmentIsFound = [&] {
    const Patch& patch = scene.grids[0].patches[3];
    const FindResident find = findSegmentsIn(cache.lookUp(scene.grids[0]), scene.grids[0]);
    ComponentSource source{};
    return find && find(patch, patch.values[0], patch.extent, source);
  };
  std::set<std::vector<std::uint64_t>> signatures{signature};
  Selector& mask = scene.ramp.leaves[0].arrays.selectors.emplace_back();
  mask.arrays = scene.ramp.leaves[0].arrays.values;
  for (const auto& [low, inverted] : {std::pair(1, false), {2, false}, {2, true}}) {
    mask.low = low;
    mask.marks = inverted ? Selector::wallsWithin : Selector::keepsWithin;
    scene.replan();
    EXPECT_TRUE(signatures.insert(signatureOf(*scene.program)).second);
    EXPECT_TRUE(segmentIsFound());
  }
  ++scene.ramp.leaves[5].arrays.values[0].version;
  scene.replan();
  EXPECT_FALSE(segmentIsFound());

  // Where copies differed, another mask could let another one win.
  Stored(scene).keepIn(cache, scene, {0, 0, 0, 1});
  EXPECT_FALSE(segmentIsFound());
}

TEST(ResidentCache, DropsTheLeastRecentAndWhatIsDeletedAndFreesItsMemory) {
  const Scene first(3), second(4), third(5);
  ResidentCache cache;
  std::vector<std::weak_ptr<const void>> memory;
  for (const Scene* scene : {&first, &second, &third}) {
    const Stored stored(*scene);
    stored.keepIn(cache, *scene, {0, 0, 1, 0}); // With shadowed samples, only inputs are kept.
    memory.emplace_back(stored.blocks.fields[0].memory);
  }
  const auto held = [&] {
    return text(!memory[0].expired(), !memory[1].expired(), !memory[2].expired());
  };
  cache.lookUp(first.grids[0]);
  cache.dropLeastRecent();
  EXPECT_EQ(held(), "101");
  cache.forget(first.ramp.leaves[2].arrays.values[0].identity);
  EXPECT_EQ(held(), "001");
  EXPECT_TRUE(cache.dropLeastRecent());
  EXPECT_FALSE(cache.dropLeastRecent());
}

} // namespace
} // namespace eddyline
