// From the caller's leaves to patches in the indices of block grids.
#pragma once

#include "Domain/Contacts.h"
#include "Domain/Curved/CurvedPatches.h"
#include "Domain/MeshCache.h"
#include "Domain/Unstructured/MeshPatches.h"

namespace eddyline {

/// What is known of the geometry of recent inputs.
struct DomainCaches {
  AtlasCache atlases;
  MeshCache meshes = {};
  Recent<BorderPlan> borders{4};
};

/// How many samples away a run reads, along the lattices' axes.
struct Reach {
  Index3 all{};
  Index3 acrossLevels{}; ///< The part of `all` that also reads beyond the borders of levels.
};

/// The input of one run, over all ranks.
class Domain {
public:
  /// The component count and types of one of the run's inputs, over all patches.
  struct Input {
    int components = 0;
    ScalarType computeType = ScalarType::float32;
    ScalarType resultType = ScalarType::float32;
  };

  /// Collective. The leaves' arrays must outlive the domain.
  Domain(Communicator& ranks, const std::vector<Leaf>& leaves, const DomainOptions& options,
         DomainCaches& caches, int threads);

  const PatchStore& store() const { return store_; }
  const std::vector<Lattice>& lattices() const { return lattices_; }
  const std::vector<Tower>& towers() const { return towers_; }
  /// The tower that has all lattices as its levels, or null.
  const Tower* onlyTower() const {
    return towers_.size() == 1 && towers_[0].levels.size() == lattices_.size() ? towers_.data()
                                                                               : nullptr;
  }
  /// The tower of which a lattice is a level, or null.
  const Tower* towerOf(const Lattice& lattice) const;
  /// Whether any patch is a level of a mesh that has cells.
  bool hasMeshes() const;
  /// Whether lattices that nest are levels also where they overlap.
  bool hasLevels() const { return hasLevels_; }
  const CurvedPatches& curved() const { return curved_; }
  /// The meshes that are no lattices, or null. The last of the lattices stands for them.
  const MeshPatches* unstructured() const { return meshes_ ? &*meshes_ : nullptr; }
  const std::string& whyNoSlopes() const { return options_.whyNoSlopes; }
  /// Bytes that have come from other ranks.
  std::int64_t receivedBytes() const {
    return store_.receivedBytes() + (meshes_ ? meshes_->receivedBytes() : 0);
  }
  const CoordinateSystem& coordinates() const { return options_.coordinates; }
  const WallOptions& walls() const { return options_.walls; }
  const std::vector<double>& givenFaces(int axis) const { return options_.faces[axis]; }
  bool isStaggered() const { return options_.isStaggered; }
  bool hasDensity() const { return options_.hasDensity; }
  bool hasBothFaces(int component) const { return (options_.bothFaces >> component & 1) != 0; }
  /// The components of input 0, of which those on both faces count once.
  int vectorComponents() const { return inputs_[0].components - countBits(options_.bothFaces); }
  /// Whether the caller set Periodic along the axis. Longitudes and seams also close without that.
  bool isPeriodic(int axis) const { return options_.periodic[axis] != 0; }
  bool joinsPatches() const { return options_.joinPatches; }
  const std::vector<std::string>& warnings() const { return warnings_; }
  /// A description of each input of the run; empty if there are no patches.
  const std::vector<Input>& inputs() const { return inputs_; }
  /// Values per sample in a curved grid's positions: 0 if not needed, 3, or 4 with a cell's volume.
  int positionComponents() const { return positionComponents_; }
  /// The number of samples. A sample that several joined patches share counts once.
  std::int64_t samples() const { return samples_; }
  /// The number of blocks in the lattices' bounding boxes.
  double denseBlocks() const;

  /// A hash that two domains share only if their samples have the same places, ranks and order.
  std::uint64_t fingerprint() const;

  /// Whether every lattice is one sample thick along `axis`.
  bool isFlat(int axis) const;
  /// Whether any lattice extends along two axes that are not at right angles.
  bool isSheared() const;
  /// How often the rings about an axis fill the body: twice if the plane has both of its sides.
  /// Throws if it has only a part of the second.
  int timesRevolved() const;

  /// Collective. Makes the same grids on every rank, each with this rank's patches, if it has any,
  /// and halos that are deep enough for `depth`.
  std::vector<GridInput> makeGrids(Reach depth);
  /// The result of planHalo() for each lattice of a grid. A last plane that repeats the first has
  /// periodic images only if `withRepeats` is set.
  std::vector<std::vector<HaloEntry>> planHalos(const GridInput& grid, Index3 reach,
                                                bool withRepeats) const;

private:
  void addInputs(const std::vector<ArrayRef>& arrays, bool ofCells);
  void addMeshes(Communicator& ranks, const std::vector<Leaf>& leaves);
  Contacts findLattices(Communicator& ranks, const std::vector<Leaf>& leaves);
  /// Collective. A pool for each tower; null if this rank borrows nothing from it.
  std::vector<std::shared_ptr<Borders>> makeBorders(Reach reach);

  DomainOptions options_;
  DomainCaches& caches_;
  int threads_;
  CurvedPatches curved_;
  PatchStore store_;
  std::optional<MeshPatches> meshes_;
  std::vector<Lattice> lattices_;
  std::vector<Tower> towers_;
  bool hasLevels_ = false;
  std::vector<std::string> warnings_;
  std::vector<Input> inputs_;
  int positionComponents_ = 0;
  std::int64_t samples_ = 0;
};

} // namespace eddyline
