// A mesh whose samples lie on lattices, as a listing for each level.
#pragma once

#include "Domain/Leaf.h"
#include "Domain/Listed/CellBoxes.h"

namespace eddyline {

class Communicator;

struct ListedMesh {
  /// Why the mesh is no lattice; empty if it is.
  std::string refusal;

  /// An image or a rectilinear grid without arrays, of which the mesh has some samples.
  struct Level {
    int number; ///< Among the levels of all meshes that line up, from the coarsest.
    Leaf place;
    std::shared_ptr<Listing> listing; ///< Its index 0 is the first sample of `place`.
  };
  std::vector<Level> levels;
  std::int64_t tuples = 0;
  /// Whether there are several levels, in this mesh or in others that line up with it.
  bool isNested = false;

  /// Tuples that lie where an earlier one does, and so get its results.
  struct Twin {
    int tuple, first;
  };
  std::vector<Twin> twins = {};
  /// Whether twins are faults unless they have the same values. The points of cells may differ.
  bool twinsAgree = true;
  std::vector<int> orphans = {}; ///< Tuples that are no sample, and no node of a tree.

  /// The nodes of trees that are no leaves, a depth at a time from the deepest up.
  struct Generation {
    std::vector<int> parents;
    std::vector<int> firstChild; ///< For each parent and then the end, a place in `children`.
    std::vector<int> children;
  };
  std::vector<Generation> generations = {};

  CellTypes types{}; ///< Of a mesh with cells. Unless it is refused, its boxes give the dimension.
  int part = -1; ///< If the mesh is no lattice, and so has no levels: its number in a MeshGraph.
};

struct ListingOptions {
  bool cells;         ///< Whether the samples are cells.
  bool joins;         ///< Whether the meshes share their lattices.
  int leastDimension; ///< The dimension of the grids beside the meshes. Lower ones are refused.
};

using ListedMeshes = std::vector<std::shared_ptr<const ListedMesh>>;

/// Collective. Lists each of this rank's meshes.
ListedMeshes listMeshes(Communicator& ranks, const std::vector<MeshArrays>& meshes,
                        ListingOptions options, int threads);

} // namespace eddyline
