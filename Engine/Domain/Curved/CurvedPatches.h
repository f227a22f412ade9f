// The curvilinear patches of one run. Each is a lattice of its own, and seams reach it as halos.
#pragma once

#include "Domain/Curved/AtlasCache.h"
#include "Domain/Halo.h"

namespace eddyline {

class CurvedPatches {
public:
  /// Collective. Finds the leaves' atlas, or does nothing if no rank has curvilinear leaves.
  CurvedPatches(Communicator& ranks, const std::vector<Leaf>& leaves, const DomainOptions& options,
                AtlasCache& atlases, int threads);

  /// For each leaf, arrays of its samples' positions and its cells' volumes; empty if not needed.
  const std::vector<std::vector<ArrayRef>>& positions() const { return positions_; }

  /// Collective. Leaves out the seams between different data, and completes the curved lattices.
  /// Returns how many samples of those lattices are copies of earlier samples.
  std::int64_t join(Communicator& ranks, const std::vector<Leaf>& leaves, PatchStore& store,
                    std::vector<Lattice>& lattices, int threads);

  /// The ArrayRef::version of the positions. It tells apart positions loaded with different seams.
  std::uint64_t version() const { return version_; }

  /// Like planHalo() in Halo.h, across seams. Entries that precede the patch itself come first.
  std::vector<HaloEntry> planHalo(const GridInput& grid, const GridInput::Placement& placed,
                                  const PatchStore& store, Index3 reach) const;

  /// A hash of the points and the seams.
  std::uint64_t fingerprint() const { return print_ + version_; }

  /// atlas() and charts() may be called only if some rank has curvilinear leaves.
  const Atlas& atlas() const { return *atlas_; }
  const std::vector<Chart>& charts() const {
    return fewerSeams_.empty() ? atlas_->charts : fewerSeams_;
  }

private:
  void dropRivalSeams(Communicator& ranks, PatchStore& store, int threads);
  void shape(Lattice& lattice, const PatchGeometry& patch) const;
  std::int64_t yieldToEarlier(Lattice& lattice, const Leaf& leaf, PatchStore& store) const;

  bool forSurface_;
  std::shared_ptr<const Atlas> atlas_;
  std::vector<std::vector<ArrayRef>> positions_;
  std::vector<Chart> fewerSeams_;
  std::uint64_t version_ = 0, print_ = 0;
};

} // namespace eddyline
