// Finds from the points alone where curvilinear patches meet.
//
// A few cells of each face serve as probes. A patch that has the points of one, in any orientation,
// is a candidate, and is then compared wherever that orientation puts the two on top of each other.
#pragma once

#include "Domain/Curved/Points.h"
#include "Domain/PatchStore.h"

namespace eddyline {

/// Points that two patches, or two places of one, have in common.
struct Seam {
  int a, b;
  IndexTransform toA;
  Vector<double>
      translation;     ///< Takes the positions of `b` to those of `a`, across periodic faces.
  Extent3 shared = {}; ///< In the indices of `a`.
  Index3 turns = {};   ///< The periods in `translation`, along the axes of the family.

  Seam inverse() const {
    return {b, a, toA.inverse(), translation * -1.0, toA.inverse()(shared), -turns};
  }
};

struct Face {
  int patch, axis, side;
  Vector<double> translation = {}; ///< As a seam's.

  /// Its points, or those that lie `depth` layers further in.
  Extent3 pointsOf(const PatchStore& points, int depth = 0) const;
};

class SeamSearch {
public:
  /// The store's samples are the patches' points.
  SeamSearch(Communicator& ranks, PatchStore& points, int threads);

  /// Collective, and all ranks give the same faces. Each seam comes in both directions.
  std::vector<Seam> find(const std::vector<Face>& faces, bool withinPatches);

private:
  struct Tile : PatchPart {
    Box bounds;
  };
  struct Probe;

  std::vector<Probe> probesOf(const Face& face, const std::vector<Extent3>& seams,
                              bool cornersOnly) const;
  std::vector<Seam> propose(const std::vector<Probe>& probes) const;
  std::vector<Seam> verify(const std::vector<Seam>& candidates);

  Communicator& ranks_;
  PatchStore& points_;
  int threads_;
  std::vector<Tile> tiles_; ///< Of this rank's patches.
};

} // namespace eddyline
