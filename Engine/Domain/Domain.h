// From the caller's leaves to patches in the coordinates of block grids.
#pragma once

#include "Domain/Lattice.h"
#include "Domain/PatchStore.h"
#include "Plan/Job.h"

namespace eddyline {

struct DomainOptions {
  Index3 periodic{};
  bool periodicEndsCoincide = false;
  bool joinPatches = true;
};

/// The lattices that go into one block grid, with this rank's patches and their halos.
///
/// However many lattices there are, they need at most four grids: one for volumes, and one for
/// planes of each orientation. In a grid they are stacked along the last axis, out of each other's
/// reach.
struct GridInput : PatchSet {
  struct Placement {
    const Lattice* lattice;
    int lift;     ///< Where the lattice's index 0 lies on the grid's last axis.
    Extent3 keys; ///< Blocks that hold it and its halos.
  };

  Index3 axes; ///< The lattices' axis for each axis of the grid.
  std::vector<Placement> lattices;

  /// Reorders what is given for the lattices' axes. Nothing extends along a plane's flat axis.
  Index3 toGrid(Index3 layers) const {
    return {{layers[axes[0]], layers[axes[1]], planar ? 0 : layers[axes[2]]}};
  }

  /// Reorders a lattice's indices for the grid.
  Index3 turn(Index3 index) const { return {{index[axes[0]], index[axes[1]], index[axes[2]]}}; }
  Extent3 place(const Placement& placed, const Extent3& box) const {
    return Extent3{turn(box.lo), turn(box.hi)}.shift(Index3::along(2, placed.lift));
  }
};

/// The input of one run, over all ranks.
class Domain {
public:
  /// Collective. The leaves' arrays must outlive the domain.
  Domain(Communicator& ranks, const std::vector<Leaf>& leaves, const DomainOptions& options,
         int threads);

  const PatchStore& store() const { return store_; }
  const std::vector<Lattice>& lattices() const { return lattices_; }
  const std::string& warning() const { return warning_; }

  /// Of every patch; 0 if there is none.
  int components() const { return components_; }
  bool computesInDouble() const { return computesInDouble_; }
  ScalarType resultType() const {
    return resultsInDouble_ ? ScalarType::float64 : ScalarType::float32;
  }
  /// Whether every lattice is.
  bool isFlat(int axis) const;
  /// Whether any lattice extends along two axes that are not at right angles.
  bool isSheared() const;

  /// The blocks in the boxes around the lattices, once there are grids.
  double denseBlocks() const { return denseBlocks_; }

  /// Collective. The same grids on every rank, each with this rank's patches, if it has any, and
  /// halos that are `reach` samples deep.
  std::vector<GridInput> makeGrids(Index3 reach);

private:
  PatchStore store_;
  std::vector<Lattice> lattices_;
  std::string warning_;
  double denseBlocks_ = 0;
  int components_ = 0;
  bool computesInDouble_ = false;
  bool resultsInDouble_ = false;
};

} // namespace eddyline
