// Makes the listings of a mesh whose tuples have known places.
//
// The tuples come in any order, so looking each up in its level's tiles would miss the cache. They
// are first dealt into buckets of a few tiles each, which one thread then lists within its cache.
#pragma once

#include "Domain/Listed/ListedMesh.h"
#include "Domain/Listed/Ruling.h"

namespace eddyline {

/// Where a tuple lies.
struct TuplePlace {
  Index3 at;            ///< On the finest of its levels.
  std::uint32_t levels; ///< A bit for each level that has it; none for an orphan.
};

/// A place for each tuple of a mesh.
class TuplePlaces {
public:
  template <class F>
  TuplePlaces(std::int64_t tuples, int threads, F placeOf)
      : size_(tuples), memory_(tuples * sizeof(TuplePlace)) {
    parallelFor(threads, tuples, [&](std::int64_t tuple) { data()[tuple] = placeOf(tuple); });
  }

  std::int64_t size() const { return size_; }
  const TuplePlace& operator[](std::int64_t tuple) const { return data()[tuple]; }

private:
  TuplePlace* data() const { return reinterpret_cast<TuplePlace*>(memory_.data()); }

  std::int64_t size_;
  HostMemory memory_;
};

/// The levels of a mesh, with its twins and orphans. If the samples are the points of `cells`,
/// those are given by level.
ListedMesh listTuples(const TuplePlaces& places, const Ruling& ruling, bool ofCells,
                      const std::vector<SampleSet>& cells, int threads);

} // namespace eddyline
