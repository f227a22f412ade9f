// Which samples a rank reads that its own patches do not hold at that place.
#pragma once

#include "Domain/GridInput.h"
#include "Domain/PatchStore.h"

namespace eddyline {

/// A part of another rank's patch, or the image of any rank's across a seam or a periodic face.
struct HaloEntry : PatchPart {
  IndexTransform home; ///< From the patch's own indices to where the patch lies in the grid.
  IndexTransform move; ///< From the patch's place in the grid to where the part is read.
  Vector<double> translation = {}; ///< Added to the part's positions, as Patch::translation is.
  bool precedes = false; ///< Whether its copies win over those of a curved lattice's own patch.

  bool isImage() const { return move.shift != Index3{}; }
};

/// The halo of this rank's patches in a lattice: all that lies within `reach` of them. Only samples
/// in `cycle` have periodic images. Images come last, and otherwise earlier patches first.
std::vector<HaloEntry> planHalo(const GridInput::Placement& placed, const PatchStore& store,
                                Index3 reach, const Extent3& cycle);

/// A halo around scattered samples, whose values are exchanged again and again.
class GhostExchange {
public:
  using ListSamples = std::function<std::vector<Index3>(const Extent3& box)>;

  /// Collective. `samplesIn` lists the samples in a box that this rank offers, and no other rank
  /// has. A last plane that repeats the first is not among them: it gets ghosts of the first.
  GhostExchange(Communicator& ranks, const Domain& domain, const GridInput& grid,
                const ListSamples& samplesIn, Index3 depth);

  const std::vector<Index3>& sent() const { return sent_; }
  const std::vector<Index3>& ghosts() const { return ghosts_; }

  /// Collective. Takes an item for each of sent(), and gives one for each of ghosts().
  template <class T>
  std::vector<T> operator()(const std::vector<T>& items) const;

private:
  struct Peer {
    int rank;
    std::size_t sent, received;
  };

  Communicator& ranks_;
  std::vector<Peer> peers_;
  std::vector<Index3> sent_, ghosts_;
};

} // namespace eddyline
