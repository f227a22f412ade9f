#include "Domain/Levels/Borders.h"

#include "Domain/BoxTree.h"
#include "Grid/Threads.h"

namespace eddyline {
namespace {

/// The samples of one level that a plan deals with.
struct LevelSets {
  SampleSet real;  ///< The caller's samples, on any rank.
  SampleSet under; ///< Where finer levels have samples.
  SampleSet near;  ///< Within reach of this rank's samples. This set alone may leave the cycle.
  /// With PeriodicEndsCoincide, a point may be this level's on one face, and another level's on the
  /// opposite face. These are the places within `near` at which the level then lacks its point.
  SampleSet ends;
  SampleSet read; ///< What restriction and prolongation read.
  SampleSet restricted, prolonged, parents;
};

SampleSet folded(SampleSet set, const Cycle& cycle) {
  if (cycle.period == Index3{})
    return set;
  SampleSet within;
  for (const Index3 shift : cycle.shiftsOf(set.bounds()))
    within.add(set, shift, cycle.box());
  return within;
}

SampleSet united(SampleSet set, const SampleSet& more) {
  set.add(more);
  return set;
}

/// The images of a set in a cycle, as far as they lie in `near`.
SampleSet imagesIn(const SampleSet& near, const SampleSet& set, const Cycle& cycle) {
  SampleSet images;
  for (const Index3 shift : cycle.shiftsOf(near.bounds()))
    images.add(set, -shift);
  return images.within(near);
}

/// Sets `real`, `near` and `ends`, and starts `read` with those.
LevelSets samplesOf(const Lattice& lattice, const Cycle& cycle, bool cells, const PatchStore& store,
                    Index3 reach) {
  LevelSets sets;
  SampleSet listedHere;
  for (const Lattice::Member& member : lattice.members) {
    const std::shared_ptr<const Listing>& listing = store.geometry()[member.patch].listing;
    if (store.isLocal(member.patch))
      listing ? listedHere.add(listing->samples, member.extent.lo)
              : sets.near.add(member.extent.grow(reach));
  }
  sets.near.add(listedHere.dilated(reach));
  const SampleSet asGiven = lattice.samples(store.geometry());
  sets.real = folded(asGiven, cycle);
  for (int axis = 0; axis < 3; ++axis)
    if (!cells && cycle.period[axis] > 0)
      sets.read.add(sets.real, {}, cycle.box().split(axis, cycle.start[axis] + 1).lower);
  sets.ends = imagesIn(sets.near, sets.read, cycle).without(asGiven);
  sets.read = folded(sets.ends, cycle);
  return sets;
}

std::vector<LevelSets> findSets(const Tower& tower, const std::vector<Lattice>& lattices,
                                const PatchStore& store, Index3 reach, int threads) {
  const std::size_t count = tower.levels.size();
  const auto layers = [&](std::size_t level, Index3 depth) {
    const Lattice& lattice = lattices[tower.levels[level].lattice];
    return Index3::generate([&](int axis) { return lattice.flat(axis) ? 0 : depth[axis]; });
  };
  const auto around = [&](std::size_t level, const SampleSet& set, int depth) {
    return folded(set.dilated(layers(level, Index3::filled(depth))), tower.levels[level].cycle);
  };
  std::vector<LevelSets> all(count);
  std::vector<SampleSet> wanted(count); // What the stencils need, and the level does not have.
  parallelFor(threads, static_cast<std::int64_t>(count), [&](std::int64_t level) {
    const Cycle& cycle = tower.levels[level].cycle;
    all[level] = samplesOf(lattices[tower.levels[level].lattice], cycle, tower.cells, store,
                           layers(level, reach));
    wanted[level] = folded(all[level].near, cycle).without(all[level].real);
  });

  // A sample under no finer one is prolonged from its parent and two more on either side of that.
  for (std::size_t level = count - 1; level > 0; --level) {
    LevelSets &fine = all[level], &coarse = all[level - 1];
    const Nesting& nesting = tower.levels[level].toCoarser;
    coarse.under = fine.real.coarsened(nesting, threads);
    coarse.under.add(fine.under.coarsened(nesting, threads));
    fine.prolonged = united(fine.read.without(fine.real), wanted[level]).without(fine.under);
    coarse.parents = fine.prolonged.coarsened(nesting, threads);
    coarse.read.add(around(level - 1, coarse.parents, 2));
  }
  // Nothing is prolonged beyond the domain. Restriction reads the children and those beside them.
  for (std::size_t level = 0; level + 1 < count; ++level) {
    LevelSets &coarse = all[level], &fine = all[level + 1];
    const Nesting& nesting = tower.levels[level + 1].toCoarser;
    coarse.restricted =
        united(coarse.read.without(coarse.real), wanted[level]).within(coarse.under);
    coarse.parents =
        united(united(coarse.parents.within(coarse.real), coarse.parents.within(coarse.under)),
               coarse.parents.within(coarse.prolonged));
    fine.prolonged = fine.prolonged.childrenOf(coarse.parents, nesting, threads);
    fine.read.add(around(level + 1,
                         united(fine.real.childrenOf(coarse.restricted, nesting, threads),
                                fine.under.childrenOf(coarse.restricted, nesting, threads)),
                         2));
  }
  return all;
}

Listing numbered(SampleSet samples) {
  Listing listing{std::move(samples)};
  listing.tuples = listing.samples.number();
  return listing;
}

/// Lists samples with the places that their images in the cycle have in the pool.
Listing placedIn(const BorderPlan::Level& level, const Cycle& cycle, SampleSet samples,
                 int threads) {
  Listing listing = numbered(std::move(samples));
  listing.entries.resize(listing.tuples);
  const SampleSetView pool = level.pool.samples.view();
  parallelFor(threads, listing.samples.view().tileCount, [&](std::int64_t tile) {
    SampleFinder numberOf(pool);
    listing.samples.tiles()[tile].forEach([&](Index3 at, int number) {
      listing.entries[number] = level.first + numberOf(cycle.wrap(at));
    });
  });
  return listing;
}

/// Appends the parts of a lattice's patches that have samples of a level's pool.
void findSources(const Lattice& lattice, const Cycle& cycle, const PatchStore& store,
                 BorderPlan::Level& level, std::vector<BorderPlan::Source>& sources) {
  std::vector<BorderPlan::Source> images;
  Boxes boxes;
  for (const Lattice::Member& member : lattice.members)
    for (const Index3 shift : cycle.shiftsOf(member.extent)) {
      images.push_back({{member.patch, {}}, member.extent.lo + shift});
      boxes.push_back(member.extent.shift(shift));
    }
  const BoxTree tree(boxes, Box::of);
  for (const SampleTile& tile : level.pool.samples.tiles()) {
    level.firstSource.push_back(static_cast<int>(level.sourcesOfTiles.size()));
    const Extent3 bounds = tile.bounds();
    tree.forEachMeeting(Box::of(bounds), [&](int number) {
      BorderPlan::Source& image = images[number];
      const Extent3 part = bounds.intersect(boxes[number]).shift(-image.shift);
      if (const auto& listing = store.geometry()[image.part.patch].listing;
          !listing || listing->samples.mayMeet(part)) {
        image.part.box = image.part.box.enclose(part);
        level.sourcesOfTiles.push_back(number);
      }
    });
    std::sort(level.sourcesOfTiles.begin() + level.firstSource.back(), level.sourcesOfTiles.end());
  }
  level.firstSource.push_back(static_cast<int>(level.sourcesOfTiles.size()));
  std::vector<int> numbers;
  for (const BorderPlan::Source& image : images) {
    numbers.push_back(static_cast<int>(sources.size()));
    if (!image.part.box.empty())
      sources.push_back(image);
  }
  for (int& source : level.sourcesOfTiles)
    source = numbers[source];
}

} // namespace

BorderPlan::BorderPlan(const Tower& tower, const std::vector<Lattice>& lattices,
                       const PatchStore& store, Index3 reach, int threads)
    : levels(tower.levels.size()) {
  std::vector<LevelSets> all = findSets(tower, lattices, store, reach, threads);
  const auto count = static_cast<std::int64_t>(levels.size());
  parallelFor(threads, count, [&](std::int64_t number) {
    const LevelSets& sets = all[number];
    levels[number].pool =
        numbered(united(united(sets.read.within(sets.real), sets.restricted), sets.prolonged));
  });
  for (std::size_t number = 0; number < levels.size(); ++number) {
    if (samples + levels[number].pool.tuples >= Listed::mostTuples)
      fail("One rank has over 2^30 samples beside the borders of levels. Use more ranks.");
    levels[number].first = std::exchange(samples, samples + levels[number].pool.tuples);
    findSources(lattices[tower.levels[number].lattice], tower.levels[number].cycle, store,
                levels[number], sources);
  }
  for (std::size_t number = 0; number < levels.size(); ++number) {
    LevelSets& sets = all[number];
    Level& level = levels[number];
    const Cycle& cycle = tower.levels[number].cycle;
    level.borrowed = placedIn(
        level, cycle,
        united(imagesIn(sets.near, united(sets.restricted, sets.prolonged), cycle), sets.ends),
        threads);
    level.borrowed.tuples = samples;
    level.bounds = level.borrowed.samples.bounds();
    level.prolonged = placedIn(level, cycle, std::move(sets.prolonged), threads);
    level.restricted = numbered(std::move(sets.restricted));
    level.parents = numbered(std::move(sets.parents));
  }
}

Borders::Borders(const Tower& ofTower, const std::vector<Lattice>& all,
                 std::shared_ptr<const BorderPlan> ofPlan, std::vector<Patch> fetched,
                 FieldType ofTuples, bool withGaps)
    : tower(ofTower), lattices(all), plan(std::move(ofPlan)), sources(std::move(fetched)),
      tuple(ofTuples), marksGaps(withGaps), values(plan->samples * tuple.sampleBytes()),
      states(plan->samples) {
  for (std::size_t i = 0; i < sources.size(); ++i)
    sources[i] = IndexTransform{plan->sources[i].shift}(std::move(sources[i]));
}

Patch Borders::patchOf(std::size_t level) const {
  Patch patch;
  patch.listing = {plan, &plan->levels[level].borrowed};
  patch.extent = plan->levels[level].bounds;
  const auto stride = static_cast<std::int64_t>(tuple.sampleBytes());
  const std::byte* next = values.data();
  for (const ArrayRef& array : sources[0].values) {
    patch.values.push_back(
        {next, tuple.type, array.components, 0, 0, 0, array.input, {stride, stride, stride}});
    next += patch.values.back().tupleBytes();
  }
  patch.flags = ArrayRef{states.data(), ScalarType::uint8}.packed(Index3::filled(1));
  return patch;
}

} // namespace eddyline
