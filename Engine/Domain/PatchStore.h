// Gets boxes of any rank's patches.
#pragma once

#include "Domain/PatchGeometry.h"

#include <algorithm>

namespace eddyline {

/// A box of a patch, in the patch's own coordinates.
struct PatchPart {
  int patch;
  Extent3 box;
};

/// The patches of all ranks, of which this rank holds some.
class PatchStore {
public:
  /// Collective. Checks and describes the leaves that have samples. If `positions` are given, each
  /// leaf's position arrays are appended to its values.
  PatchStore(Communicator& ranks, const std::vector<Leaf>& leaves, int threads,
             const std::vector<std::vector<ArrayRef>>& positions = {}, bool mayBeLongitude = false);

  const std::vector<PatchGeometry>& geometry() const { return geometry_; }
  bool isLocal(int patch) const { return geometry_[patch].rank == ranks_.rank(); }

  /// The axes, from the fastest in the memory of the first patch to the slowest. Grids and results
  /// take that order, so that all of their rows are rows in memory too.
  Index3 order() const { return order_; }

  /// One of this rank's patches, in its own coordinates.
  const Patch& local(int patch) const { return leaves_[geometry_[patch].leaf]; }

  /// The arrays of a leaf that is a mesh, as Patch::listing wants them.
  const Patch& row(int leaf) const { return leaves_[leaf]; }

  /// Moves every point of the rectilinear patches that lies beyond `x` by `distance` along x. A
  /// patch that has points on both sides becomes two.
  void cutAlongX(double x, double distance);

  /// Collective. Gives each part as a patch without results. Local parts are views. Remote parts
  /// come from the ranks that hold them, and stay in this store. A rank sends only to the ranks
  /// that need something from it.
  std::vector<Patch> fetch(const std::vector<PatchPart>& parts);

  /// Collective. For each rank, the parts that it wants of this rank's patches.
  template <class Part>
  std::vector<std::vector<Part>> requests(const std::vector<Part>& wanted) const {
    std::vector<std::vector<Part>> all = ranks_.allGatherItems(wanted);
    for (std::vector<Part>& parts : all)
      parts.erase(std::remove_if(parts.begin(), parts.end(),
                                 [&](const Part& part) { return !isLocal(part.patch); }),
                  parts.end());
    return all;
  }

  /// The flags that blank() made for one of this rank's leaves; usually empty.
  Bytes& blanked(int leaf) { return blanked_[leaf]; }

  /// Bytes that have come from other ranks.
  std::int64_t receivedBytes() const;

private:
  Patch layOut(const PatchPart& part, const std::byte* message, std::size_t& offset) const;
  Bytes pack(const std::vector<PatchPart>& parts) const;

  Communicator& ranks_;
  int threads_;
  std::vector<Patch> leaves_;
  std::vector<PatchGeometry> geometry_;
  Index3 order_{{0, 1, 2}};
  std::vector<Bytes> blanked_;
  std::vector<Bytes> states_; ///< Those of each mesh's tuples.
  std::vector<Bytes> received_;
};

} // namespace eddyline
