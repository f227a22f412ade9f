// From the caller's leaves to patches in the indices of block grids.
#pragma once

#include "Domain/Contacts.h"
#include "Domain/Curved/CurvedPatches.h"

namespace eddyline {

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
         AtlasCache& atlases, int threads);

  const PatchStore& store() const { return store_; }
  const std::vector<Lattice>& lattices() const { return lattices_; }
  const CurvedPatches& curved() const { return curved_; }
  const CoordinateSystem& coordinates() const { return options_.coordinates; }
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

  /// Collective. Makes the same grids on every rank, each with this rank's patches, if it has any,
  /// and halos that are `reach` samples deep.
  std::vector<GridInput> makeGrids(Index3 reach);
  /// The result of planHalo() for each lattice of a grid. A last plane that repeats the first has
  /// periodic images only if `withRepeats` is set.
  std::vector<std::vector<HaloEntry>> planHalos(const GridInput& grid, Index3 reach,
                                                bool withRepeats) const;

private:
  void describeInputs();
  Contacts findLattices(Communicator& ranks, const std::vector<Leaf>& leaves);

  DomainOptions options_;
  int threads_;
  CurvedPatches curved_;
  PatchStore store_;
  std::vector<Lattice> lattices_;
  std::vector<std::string> warnings_;
  std::vector<Input> inputs_;
  int positionComponents_ = 0;
  std::int64_t samples_ = 0;
};

} // namespace eddyline
