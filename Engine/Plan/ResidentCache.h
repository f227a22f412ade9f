// Arrays that stay on the GPU, as blocks, from one run to the next.
#pragma once

#include "Plan/LoadBatch.h"

#include <list>
#include <mutex>
#include <unordered_map>

namespace eddyline {

/// Blocks that hold whole arrays of the caller: a job's inputs, its positions, or one result.
struct Resident {
  /// An array that field 0 holds. The arrays of other fields are noted only to see them change.
  struct Array {
    ArrayRef array;
    int firstComponent;
    Index3 origin;  ///< Where the array's tuple 0 lies in the grid.
    Index3 axes;    ///< The patch's axes, which strides do not tell for an array one sample thick.
    Extent3 extent; ///< The samples of the array that the grid holds.
  };

  BlockGrid<3> grid;
  std::shared_ptr<const Occupancy> occupancy;
  bool planar = false;
  /// If the blocks hold inputs: everything that loading them depended on, and what loading found.
  std::vector<std::uint64_t> signature = {};
  LoadCounts loaded = {};
  std::unordered_map<std::uintptr_t, Array> arrays = {}; ///< Keyed by identity plus part.

  /// Notes that the grid holds these arrays at the place of a patch.
  void add(const Patch& patch, const std::vector<ArrayRef>& held);
};

using Residents = std::vector<std::shared_ptr<const Resident>>;

/// A key that two programs share only if they load alike; empty if an array has no identity.
std::vector<std::uint64_t> signatureOf(const Program& program);

/// Finds segments of `grid` among `residents`, whose grids may differ from it in mask or halo.
FindResident findSegmentsIn(const Residents& residents, const GridInput& grid);

class ResidentCache {
public:
  /// Returns the residents with current values of any of the grid's arrays. Drops outdated ones.
  Residents lookUp(const GridInput& grid);

  /// Keeps the inputs and results of a job that took one pass. `blocks` has all the job's fields.
  void keep(const Job& job, const BlockGrid<3>& blocks,
            const std::shared_ptr<const Occupancy>& occupancy,
            const std::vector<std::uint64_t>& signature, LoadCounts loaded);

  void forget(std::uintptr_t identity);

  /// Drops the least recently used resident. Returns false if the cache is empty.
  bool dropLeastRecent();

private:
  void insert(Resident resident);

  std::mutex mutex_;
  std::list<std::shared_ptr<const Resident>> residents_; ///< The most recently used first.
};

} // namespace eddyline
