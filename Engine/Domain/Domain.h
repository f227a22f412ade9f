// From the caller's leaves to patches in the indices of block grids.
#pragma once

#include "Domain/Contacts.h"
#include "Domain/Curved/CurvedPatches.h"

namespace eddyline {

/// The input of one run, over all ranks.
class Domain {
public:
  /// What all patches have of one of the run's inputs.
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
  /// Whether the caller set Periodic along the axis. Longitudes and seams also close without that.
  bool isPeriodic(int axis) const { return options_.periodic[axis] != 0; }
  bool joinsPatches() const { return options_.joinPatches; }
  const std::vector<std::string>& warnings() const { return warnings_; }
  /// Empty if there are no patches.
  const std::vector<Input>& inputs() const { return inputs_; }
  /// For each sample of a curved grid: 0 if they are not needed, 3, or 4 with a cell's volume.
  int positionComponents() const { return positionComponents_; }
  /// Those that several joined patches share count once.
  std::int64_t samples() const { return samples_; }
  /// The blocks in the boxes around the lattices.
  double denseBlocks() const;

  /// Equal in two domains only if their samples lie alike, on the same ranks and in the same order.
  std::uint64_t fingerprint() const;

  /// Whether every lattice is.
  bool isFlat(int axis) const;
  /// Whether any lattice extends along two axes that are not at right angles.
  bool isSheared() const;

  /// Collective. The same grids on every rank, each with this rank's patches, if it has any, and
  /// halos that are `reach` samples deep.
  std::vector<GridInput> makeGrids(Index3 reach);
  /// For each lattice of a grid, as planHalo(). A last plane that repeats the first has images only
  /// `withRepeats`.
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
