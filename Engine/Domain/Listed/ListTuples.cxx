#include "Domain/Listed/ListTuples.h"

namespace eddyline {
namespace {

/// The grid around the samples in `box` of one level.
Leaf gridOf(const Ruling& ruling, int level, Extent3 box, bool cells) {
  const Index3 span = ruling.spans[level];
  Leaf leaf;
  leaf.cells = cells;
  leaf.points = {box.lo, box.hi + (cells ? Index3::filled(1) - ruling.flat : Index3{})};
  leaf.origin = ruling.origin;
  for (int axis = 0; axis < 3; ++axis) {
    leaf.spacing[axis] = ruling.unit[axis] * span[axis];
    for (int i = leaf.points.lo[axis]; i < leaf.points.hi[axis] && !ruling.isEven(); ++i)
      leaf.coordinates[axis].push_back(ruling.plane(axis, i * span[axis]));
  }
  return leaf;
}

class TupleLister {
public:
  TupleLister(const TuplePlaces& places, const Ruling& ruling, bool ofCells, int threads)
      : places_(places), ruling_(ruling), ofCells_(ofCells), threads_(threads),
        parts_(places.size() > bucketSize ? 4 * threads : 1), levels_(ruling.spans.size()) {}

  ListedMesh list(const std::vector<SampleSet>& cells) {
    ListedMesh mesh{"", {}, places_.size()};
    mesh.orphans = survey();
    const std::size_t buckets = levels_.back().firstBucket + levels_.back().buckets;
    std::vector<std::vector<std::int64_t>> next(parts_, std::vector<std::int64_t>(buckets));
    forEachSample(
        [&](int part, int level, Sample sample) { ++next[part][bucketOf(level, sample.at)]; });
    std::vector<std::int64_t> starts{0};
    for (std::size_t bucket = 0; bucket < buckets; ++bucket) {
      starts.push_back(starts.back());
      for (std::vector<std::int64_t>& ofPart : next)
        starts.back() += std::exchange(ofPart[bucket], starts.back());
    }
    const HostMemory memory(starts.back() * sizeof(Sample));
    auto* const dealt = reinterpret_cast<Sample*>(memory.data());
    forEachSample([&](int part, int level, Sample sample) {
      dealt[next[part][bucketOf(level, sample.at)]++] = sample;
    });

    for (int number = 0; number < static_cast<int>(levels_.size()); ++number) {
      const Level& level = levels_[number];
      std::vector<Bucket> listed(level.buckets);
      parallelFor(threads_, level.buckets, [&](std::int64_t i) {
        listed[i] = listBucket(dealt + starts[level.firstBucket + i],
                               dealt + starts[level.firstBucket + i + 1], level.box.lo,
                               cells.empty() ? nullptr : &cells[number]);
      });
      for (const Bucket& bucket : listed)
        mesh.twins.insert(mesh.twins.end(), bucket.twins.begin(), bucket.twins.end());
      if (level.count > 0)
        mesh.levels.push_back({number, gridOf(ruling_, number, level.box, ofCells_), join(listed)});
    }
    return mesh;
  }

private:
  static constexpr std::int64_t bucketSize = 1 << 16;

  struct Level {
    Extent3 box{};
    std::int64_t count = 0;
    int firstBucket = 0, buckets = 0;
  };
  struct Sample {
    Index3 at;
    std::uint32_t entry;
  };
  struct Bucket : Listing {
    std::vector<ListedMesh::Twin> twins;
  };

  /// Calls `visit(part, level, sample)` for each place of each tuple, the parts side by side.
  template <class F>
  void forEachSample(F visit) const {
    parallelFor(threads_, parts_, [&](std::int64_t part) {
      for (std::int64_t tuple = firstOf(part); tuple < firstOf(part + 1); ++tuple) {
        Sample sample{places_[tuple].at, static_cast<std::uint32_t>(tuple)};
        for (std::uint32_t left = places_[tuple].levels; left != 0;) {
          const int level = 31 - __builtin_clz(left);
          visit(static_cast<int>(part), level, sample);
          if ((left ^= 1U << level) == 0)
            break;
          const Index3 planes = sample.at * ruling_.spans[level],
                       span = ruling_.spans[31 - __builtin_clz(left)];
          sample = {Index3::generate([&](int axis) { return planes[axis] / span[axis]; }),
                    sample.entry | Listed::isShared};
        }
      }
    });
  }

  std::int64_t firstOf(std::int64_t part) const { return places_.size() * part / parts_; }

  /// Sets the levels, and returns the orphans.
  std::vector<int> survey() {
    constexpr int padding = 4; // Keeps the parts' levels out of each other's cache lines.
    std::vector<std::vector<Level>> ofParts(parts_, std::vector<Level>(levels_.size() + padding));
    forEachSample([&](int part, int number, Sample sample) {
      Level& level = ofParts[part][number];
      if (!level.box.contains(sample.at))
        level.box = level.box.enclose(Extent3::at(sample.at));
      ++level.count;
    });
    int buckets = 0;
    for (std::size_t number = 0; number < levels_.size(); ++number) {
      Level& level = levels_[number];
      for (const std::vector<Level>& ofPart : ofParts)
        level = {level.box.enclose(ofPart[number].box), level.count + ofPart[number].count};
      level.buckets =
          static_cast<int>(std::min<std::int64_t>(ceilDiv(level.count, bucketSize), 1024));
      level.firstBucket = std::exchange(buckets, buckets + level.buckets);
      // Stencils beside another level need the coordinates there, so uneven levels have all planes.
      if (!ruling_.isEven())
        level.box = Extent3::ofSize(Index3::generate([&](int axis) {
          const auto last = static_cast<int>(ruling_.planes[axis].size()) - 1;
          return last / ruling_.spans[number][axis] + (ofCells_ && last > 0 ? 0 : 1);
        }));
    }
    std::vector<std::vector<int>> orphans(parts_);
    parallelFor(threads_, parts_, [&](std::int64_t part) {
      for (std::int64_t tuple = firstOf(part); tuple < firstOf(part + 1); ++tuple)
        if (places_[tuple].levels == 0)
          orphans[part].push_back(static_cast<int>(tuple));
    });
    for (int part = 1; part < parts_; ++part)
      orphans[0].insert(orphans[0].end(), orphans[part].begin(), orphans[part].end());
    return std::move(orphans[0]);
  }

  int bucketOf(int number, Index3 at) const {
    const Level& level = levels_[number];
    return level.firstBucket +
           static_cast<int>(
               (hashOfKey(TileShape::keyOf(at - level.box.lo)) >> 32) * level.buckets >> 32);
  }

  /// The samples are in the order of their tuples. The listing's index 0 is at `origin`.
  static Bucket listBucket(const Sample* first, const Sample* end, Index3 origin,
                           const SampleSet* cells) {
    constexpr std::uint32_t none = ~0U;
    Bucket bucket{};
    for (const Sample* sample = first; sample != end; ++sample)
      bucket.samples.add(sample->at - origin);
    bucket.entries.assign(bucket.samples.number(), none);
    const SampleSetView samples = bucket.samples.view();
    for (const Sample* sample = first; sample != end; ++sample) {
      std::uint32_t& entry = bucket.entries[SampleFinder(samples)(sample->at - origin)];
      if (entry == none)
        entry = sample->entry |
                (cells == nullptr || cells->contains(sample->at) ? 0U : Listed::lacksCell);
      else if (Listed::of(sample->entry).getsResults())
        bucket.twins.push_back({Listed::of(sample->entry).tuple, Listed::of(entry).tuple});
    }
    return bucket;
  }

  std::shared_ptr<Listing> join(const std::vector<Bucket>& buckets) const {
    auto listing = std::make_shared<Listing>();
    for (const Bucket& bucket : buckets)
      listing->samples.add(bucket.samples);
    listing->entries.resize(listing->samples.number());
    listing->tuples = places_.size();
    parallelFor(threads_, static_cast<std::int64_t>(buckets.size()), [&](std::int64_t i) {
      const std::vector<SampleTile>& tiles = buckets[i].samples.tiles();
      for (std::size_t tile = 0; tile < tiles.size(); ++tile) {
        const int end = tile + 1 < tiles.size() ? tiles[tile + 1].first : buckets[i].samples.size();
        std::copy(buckets[i].entries.begin() + tiles[tile].first, buckets[i].entries.begin() + end,
                  listing->entries.begin() + listing->samples.view().find(tiles[tile].key)->first);
      }
    });
    return listing;
  }

  const TuplePlaces& places_;
  const Ruling& ruling_;
  bool ofCells_;
  int threads_, parts_;
  std::vector<Level> levels_;
};

} // namespace

ListedMesh listTuples(const TuplePlaces& places, const Ruling& ruling, bool ofCells,
                      const std::vector<SampleSet>& cells, int threads) {
  return TupleLister(places, ruling, ofCells, threads).list(cells);
}

} // namespace eddyline
