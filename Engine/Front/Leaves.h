#pragma once

#include "Front/ArrayCatalog.h"

namespace eddyline {

/// The blocks that are grids or meshes and have all of the selected arrays, as a run takes them.
class Leaves {
public:
  std::vector<Leaf> all;
  std::vector<int> blocks; ///< The number of each leaf among the dataset's blocks.

  FindGraph graph; ///< As DomainOptions::graph.

  /// What finding the lattices or the graph of meshes takes.
  struct Lister {
    Communicator& ranks;
    MeshCache& cache;
    bool joinsPatches;
    std::string whyLattice; ///< As MeshOptions::whyLattice.
    bool wantsPatches;      ///< As MeshOptions::wantsPatches.
    int threads;
  };

  /// Collective. Hidden cells matter to point data only `forSurface`. Input 0 is all 0 if nothing
  /// is selected.
  Leaves(const Dataset& data, const ArraySelection& selection, bool forSurface,
         const Lister& lister);

  /// Collective. The same, but grids that have boundary patches are taken as meshes.
  static Leaves withPatches(const Dataset& data, const ArraySelection& selection, bool forSurface,
                            const Lister& lister);

  /// Collective. A warning if some blocks are left out, and an error if all are.
  std::string checkLeftOut(Communicator& ranks) const;

  /// Whether the input is AMR, or has a mesh of several levels, or cells that are flagged as
  /// refined.
  bool hasLevels() const;

private:
  std::vector<ArrayRef> read(const Dataset::Block& block, const Dataset::Array& array,
                             Index3 moreLayers = {}) const;
  /// Input 0 of a staggered velocity, as DomainOptions::bothFaces has it, with each component
  /// apart.
  std::vector<ArrayRef> readFaces(const Dataset::Block& block,
                                  const ArraySelection& velocity) const;
  ArrayRef readFlags(const Dataset::Block& block, bool cells) const;
  std::vector<ArrayRef> readPositions(const Dataset::Block& block) const;
  MeshArrays readMesh(const Dataset::Block& block) const;
  /// Collective. Makes the leaves, unless two meshes that are joined hold different data at one
  /// place.
  bool makeLeaves(const std::vector<const Dataset::Block*>& complete, const FoundMeshes& meshes,
                  const ArraySelection& selection, bool forSurface, const Lister& lister);
  Leaf makeLeaf(const Dataset::Block& block, const ArraySelection& selection,
                bool forSurface) const;

  const Dataset* data_;
  std::shared_ptr<const Dataset> made_; ///< `data_`, if it is not the caller's.
  std::vector<std::string> needed_;     ///< The arrays that a block has to have.
  std::size_t counted_ = 0;
  std::string refusal_; ///< Why the mesh with the most dimensions that is left out, is.
};

} // namespace eddyline
