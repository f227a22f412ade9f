// The curvilinear patches of one run. Each is a lattice of its own, and seams reach it as halos.
#pragma once

#include "Domain/Curved/AtlasCache.h"
#include "Domain/Halo.h"

namespace eddyline {

class CurvedPatches {
public:
  /// Collective. Without curvilinear leaves on any rank it does nothing.
  CurvedPatches(Communicator& ranks, const std::vector<Leaf>& leaves, const DomainOptions& options,
                AtlasCache& atlases, int threads);

  /// For each leaf, the positions of its samples, and the volumes of cells; or nothing.
  const std::vector<std::vector<ArrayRef>>& positions() const { return positions_; }

  /// Collective. Leaves out the seams between different data, and completes the curved lattices.
  /// Returns how many of their samples are copies of earlier ones.
  std::int64_t join(Communicator& ranks, const std::vector<Leaf>& leaves, PatchStore& store,
                    std::vector<Lattice>& lattices, int threads);

  /// It tells positions apart that were loaded with other seams.
  std::uint64_t version() const { return version_; }

  /// As planHalo(). The entries that precede the patch itself come first.
  std::vector<HaloEntry> planHalo(const GridInput& grid, const GridInput::Placement& placed,
                                  const PatchStore& store, Index3 reach) const;

  /// Of the points and the seams.
  std::uint64_t fingerprint() const { return print_ + version_; }

  /// These need curvilinear leaves on some rank.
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
