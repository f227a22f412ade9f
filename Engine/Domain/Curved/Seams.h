// Finds from the points alone where curvilinear patches meet.
//
// A few cells of each face serve as probes. A patch that has a probe's points, in any orientation,
// is a candidate. The two patches are then compared wherever that orientation makes them overlap.
#pragma once

#include "Domain/Curved/Points.h"
#include "Domain/PatchStore.h"

namespace eddyline {

/// Points that two patches, or two places of one, have in common.
struct Seam {
  int a, b;
  IndexTransform toA;
  /// Takes the positions of `b` to those of `a`, across periodic faces.
  Vector<double> translation;
  Extent3 shared = {}; ///< The common points, in the indices of `a`.
  Index3 turns = {};   ///< The periods in `translation`, along the axes of the family.

  Seam inverse() const {
    return {b, a, toA.inverse(), translation * -1.0, toA.inverse()(shared), -turns};
  }
};

struct Face {
  int patch, axis, side;
  Vector<double> translation = {}; ///< Seam::translation for the seams found from this face.

  /// The face's points, or the points that lie `depth` layers further in.
  Extent3 pointsOf(const PatchStore& points, int depth = 0) const;
};

class SeamSearch {
public:
  /// The samples of the store `points` are the patches' points.
  SeamSearch(Communicator& ranks, PatchStore& points, int threads);

  /// Collective. Finds the seams at `faces`, which all ranks give alike, each in both directions.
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
  std::vector<Tile> tiles_; ///< Small boxes that cover this rank's curvilinear patches.
};

} // namespace eddyline
