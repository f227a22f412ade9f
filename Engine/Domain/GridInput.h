// What goes into one block grid.
#pragma once

#include "Domain/Lattice.h"
#include "Domain/Mapping.h"
#include "Index/BlockShape.h"

namespace eddyline {

using VolumeBlock = BlockShape<8, 8, 8>;
/// For flat grids, whose axes are ordered to put the flat one last.
using PlaneBlock = BlockShape<16, 16, 1>;

/// There is a grid for volumes, one for planes of each orientation, and the same again for
/// curved lattices. Its lattices are stacked
/// along the last axis, out of each other's reach. Only if the indices run out is there a second of
/// a kind.
struct GridInput {
  struct Placement {
    const Lattice* lattice;
    IndexTransform toGrid;
    Extent3 keys;               ///< Blocks that hold it and its halos.
    std::size_t firstPatch = 0; ///< Where the lattice's own run of the grid's patches starts.
  };

  bool planar = false;
  bool curved = false;    ///< Whether its lattices are.
  Index3 axes{{0, 1, 2}}; ///< The lattices' axis for each axis of the grid.
  std::vector<Placement> lattices;
  Mapping mapping;
  /// This rank's patches and their halos, in the grid's indices. Of two copies of a sample with the
  /// same State, that of the earlier patch wins.
  std::vector<Patch> patches;

  Index3 edge() const { return planar ? PlaneBlock::edges() : VolumeBlock::edges(); }
  int blockSize() const { return planar ? PlaneBlock::size : VolumeBlock::size; }

  /// The blocks that `samples` layers of samples can reach into.
  Index3 inBlocks(Index3 samples) const {
    return Index3::generate([&](int axis) { return ceilDiv(samples[axis], edge()[axis]); });
  }

  /// Reorders what is given for the lattices' axes. Nothing extends along a plane's flat axis.
  Index3 toGrid(Index3 layers) const {
    return {{layers[axes[0]], layers[axes[1]], planar ? 0 : layers[axes[2]]}};
  }
};

} // namespace eddyline
