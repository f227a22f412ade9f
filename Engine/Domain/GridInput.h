// What goes into one block grid.
#pragma once

#include "Domain/Levels/Borders.h"
#include "Domain/Mapping.h"
#include "Domain/Unstructured/GraphOptions.h"
#include "Index/BlockShape.h"

namespace eddyline {

using VolumeBlock = BlockShape<8, 8, 8>;
/// The block of flat grids, whose axes are ordered to put the flat one last.
using PlaneBlock = BlockShape<16, 16, 1>;

/// There is a grid for volumes, one for planes of each orientation, and the same again for curved
/// lattices. A grid's lattices are stacked along the last axis, out of each other's reach. Only if
/// the indices overflow is there a second grid of a kind.
struct GridInput {
  struct Placement {
    const Lattice* lattice;
    IndexTransform toGrid;
    Extent3 keys;               ///< The blocks that hold the lattice and its halos.
    std::size_t firstPatch = 0; ///< Where the lattice's range of the grid's patches starts.
  };

  bool planar = false;
  bool curved = false;    ///< Whether the grid's lattices are curvilinear.
  Index3 axes{{0, 1, 2}}; ///< The lattices' axis for each axis of the grid.
  std::vector<Placement> lattices;
  Mapping mapping;
  /// If set, the grid is curved, and holds the meshes that are no lattices.
  std::shared_ptr<const MeshGraph> graph;
  /// This rank's patches and their halos, in the grid's indices. Of two copies of a sample with the
  /// same State, that of the earlier patch wins.
  std::vector<Patch> patches;
  /// The pools that some of the patches refer to. A back end fills them before it loads those.
  std::vector<std::shared_ptr<Borders>> borders;

  Index3 edge() const { return planar ? PlaneBlock::edges() : VolumeBlock::edges(); }
  int blockSize() const { return planar ? PlaneBlock::size : VolumeBlock::size; }

  /// How many layers of blocks `samples` layers of samples can reach into. In a graph, a
  /// neighbour may lie in any block.
  Index3 inBlocks(Index3 samples) const {
    if (graph)
      return Index3::along(0, lattices[0].keys.size(0));
    return Index3::generate([&](int axis) { return ceilDiv(samples[axis], edge()[axis]); });
  }

  /// Reorders layer counts from the lattices' axes to the grid's. A plane's flat axis gets 0.
  Index3 toGrid(Index3 layers) const {
    return {{layers[axes[0]], layers[axes[1]], planar ? 0 : layers[axes[2]]}};
  }
};

} // namespace eddyline
