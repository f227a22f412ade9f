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
using TuplePlaces = HostArray<TuplePlace>;

/// The levels of a mesh, with its twins and orphans. If the samples are the points of `cells`,
/// those are given by level.
ListedMesh listTuples(const TuplePlaces& places, const Ruling& ruling, bool ofCells,
                      const std::vector<SampleSet>& cells, int threads);

} // namespace eddyline
