// Each curvilinear patch has its own indices, its chart, in which the patches around it are
// unfolded.
//
// Charts count in half indices: point i lies at 2i, and cell i at 2i + 1. So points, cells and the
// faces between them are all indices, which a flip treats alike.
#pragma once

#include "Domain/Curved/Seams.h"

namespace eddyline {

inline Extent3 inHalves(const Extent3& points) {
  return {points.lo + points.lo, points.hi + points.hi - Index3::filled(1)};
}

inline Seam inHalves(Seam seam) {
  seam.toA.shift = seam.toA.shift + seam.toA.shift;
  seam.shared = inHalves(seam.shared);
  return seam;
}

/// From half indices to samples, which lie halfway between points on axes where `thick` is 1.
inline Extent3 inSamples(const Extent3& halves, Index3 thick) {
  const auto first = [&](Index3 at) {
    return Index3::generate([&](int a) { return floorDiv(at[a] - thick[a] + 1, 2); });
  };
  return {first(halves.lo), first(halves.hi)};
}

/// Converts a transform of half indices to one of samples. `thick` is along the new axes.
inline IndexTransform inSamples(IndexTransform halves, Index3 thick) {
  halves.shift = Index3::generate(
      [&](int a) { return (halves.shift[a] + (halves.signs[a] - 1) * thick[a]) / 2; });
  return halves;
}

struct Chart {
  /// In half indices. Where periodic ends do not coincide, each reaches halfway to the other end.
  Extent3 extent;
  std::vector<Seam> seams; ///< The seams that have this chart's patch as `a`.
};

/// A part of a patch, as it lies in a chart.
struct ChartPart {
  int patch;
  IndexTransform toChart;
  Vector<double> translation; ///< `translation` and `turns` are sums over the seams on the way.
  Index3 turns;
  Extent3 box;           ///< In the chart.
  bool precedes = false; ///< Whether its copies win over the chart's own.
};

/// All other copies of what lies within `reach` half indices of a patch, earlier copies first:
/// those of a first periodic end before those of a last, and otherwise in the order of the tree.
///
/// Grid lines go straight on through seams. What lies beyond an edge or a corner is reached through
/// a face, and left out if the way through another face ends at a wall. If that way leads
/// elsewhere, as where three blocks meet, it is left out too, unless `closesCorners` is set, as for
/// a surface.
std::vector<ChartPart> unfold(const std::vector<Chart>& charts, int patch, Index3 reach,
                              bool closesCorners = false);

} // namespace eddyline
