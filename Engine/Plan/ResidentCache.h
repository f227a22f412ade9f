// Arrays that stay on the GPU, as blocks, from one run to the next.
#pragma once

#include "Plan/LoadBatch.h"

#include <list>
#include <mutex>
#include <unordered_map>

namespace eddyline {

/// Blocks that hold whole arrays of the caller: the inputs of a job, its positions, or one of its
/// results.
struct Resident {
  /// An array in field 0. Those of other fields are noted too, to see when they change.
  struct Array {
    ArrayRef array;
    int firstComponent;
    Index3 origin; ///< Where its tuple 0 lies in the grid.
    Index3 axes; ///< As its patch had them. Strides do not tell them where it is one sample thick.
    Extent3 extent; ///< The samples of it that the grid holds there.
  };

  BlockGrid<3> grid;
  std::shared_ptr<const Occupancy> occupancy;
  bool planar = false;
  /// For inputs: everything that loading them depended on, and what loading found.
  std::vector<std::uint64_t> signature = {};
  LoadCounts loaded = {};
  std::unordered_map<std::uintptr_t, Array> arrays = {}; ///< By the sum of identity and part.

  /// Notes that the grid holds these arrays at the place of a patch.
  void add(const Patch& patch, const std::vector<ArrayRef>& held);
};

using Residents = std::vector<std::shared_ptr<const Resident>>;

/// Equal for two programs only if they load alike. Empty if an array cannot be recognised.
std::vector<std::uint64_t> signatureOf(const Program& program);

/// Finds segments of `grid` among `residents`, whose grids may differ from it in mask or halo.
FindResident findSegmentsIn(const Residents& residents, const GridInput& grid);

class ResidentCache {
public:
  /// Those that hold current values of any of the grid's arrays. Drops outdated ones.
  Residents lookUp(const GridInput& grid);

  /// Keeps the inputs and results of a job that took one pass. `blocks` has all of its fields.
  void keep(const Job& job, const BlockGrid<3>& blocks,
            const std::shared_ptr<const Occupancy>& occupancy,
            const std::vector<std::uint64_t>& signature, LoadCounts loaded);

  void forget(std::uintptr_t identity);

  /// Returns false if there is none.
  bool dropLeastRecent();

private:
  void insert(Resident resident);

  std::mutex mutex_;
  std::list<std::shared_ptr<const Resident>> residents_; ///< The most recently used first.
};

} // namespace eddyline
