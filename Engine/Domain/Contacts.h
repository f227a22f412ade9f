// Which patches could share a lattice, and which of those touch.
#pragma once

#include "Domain/MergedAxis.h"

namespace eddyline {

/// Two patches of one family that touch or overlap.
struct Contact {
  int a, b;      ///< `a` comes first in the tree.
  Index3 offset; ///< Where the first sample of `b` lies in the coordinates of `a`.
  bool aligned;  ///< Whether `offset` is known. Rectilinear patches that only abut have none.
  int thinAxes;  ///< 0 for an overlap, 1 for a face, 2 for an edge, 3 for a corner.
  bool conflict; ///< Whether the two patches come from different data.
  Index3 axes{{0, 1, 2}}, signs{{1, 1, 1}}; ///< Curvilinear patches may also be turned.

  IndexTransform toA() const { return {offset, axes, signs}; }
};

struct Contacts {
  /// For each patch, the first patch with its spacing and direction.
  std::vector<int> family;
  std::vector<int> twins;     ///< For each patch, its twin from findTwins().
  std::vector<Contact> pairs; ///< The contacts among the patches that are their own twins.
  bool hasConflicts = false;  ///< Whether any of the pairs was found to be a conflict.
  /// For each rectilinear patch, the sample coordinates along its axes.
  std::vector<std::array<MergedAxis, 3>> axes;
  /// A warning if patches only just fail to line up, which is likelier an accident than intended.
  std::string warning;

  Contacts() = default;
  Contacts(const std::vector<PatchGeometry>& patches, std::vector<int> twinOf, int threads);
};

/// How the samples of one image lie among those of another with the same spacing.
struct Alignment {
  Vector<double> offset; ///< In whole samples, which may be more than an int holds.
  double miss;           ///< The largest remainder, as a share of a spacing.

  Alignment(const PatchGeometry& a, const Tensor<double>& dualOfA, const PatchGeometry& b);

  bool holds() const { return miss <= positionTolerance * (1 + 1e-6); }
};

} // namespace eddyline
