#pragma once

#include "Domain/PatchGeometry.h"

namespace eddyline {

/// Patches whose samples line up, in one index space. Its index 0 is the lowest corner of the
/// samples that are not duplicate ghosts.
struct Lattice {
  struct Member {
    int patch;
    Extent3 extent; ///< Where the patch's samples lie.
  };
  std::vector<Member> members; ///< In the order of the tree.

  Extent3 extent{};
  Extent3 core{}; ///< The box around the samples that are not duplicates.

  Vector<double> origin{}; ///< Where index 0 is, or for a stretched lattice coordinate 0.
  Tensor<double> steps{};  ///< Row a is one step along axis a, or one unit of its coordinates.
  bool stretched = false;
  /// If stretched, a coordinate for each index of `extent`.
  std::array<std::vector<double>, 3> coordinates;
  /// The coordinates at which the core ends: its outer points, or the outer faces of its cells.
  Vector<double> low{}, high{};

  /// The samples that repeat along periodic axes; along other axes, `extent`.
  Extent3 cycle{};
  Index3 period{};               ///< In samples; 0 along axes that do not wrap.
  Vector<double> periodLength{}; ///< If stretched, the same in coordinates.

  bool flat(int axis) const { return extent.size(axis) == 1; }

  /// Its axis that lies along one of the world's, or -1.
  int axisAlong(int world) const;

  /// `cycle` without a last plane that repeats the first.
  Extent3 distinct() const {
    return {cycle.lo, Index3::generate([&](int axis) {
              return period[axis] > 0 ? cycle.lo[axis] + period[axis] : cycle.hi[axis];
            })};
  }

  /// The coordinate of any index, also outside the extent.
  double coordinate(int axis, int index) const;

  /// `steps`, with those of flat axes at right angles to the rest. Their dual then gives the
  /// gradient within the plane or along the line, however the flat axes lean.
  Tensor<double> squaredSteps() const;
};

struct Interval {
  double low = std::numeric_limits<double>::max();
  double high = std::numeric_limits<double>::lowest();
};

/// Of the lattices' cores, measured along a unit vector.
Interval boundsAlong(const std::vector<Lattice>& lattices, const Vector<double>& normal);

/// Whether longitudes within `bounds` go all round, at the spacing of a lattice's axis.
enum class Circle { open, endsCoincide, endsApart };
Circle circleOf(const Lattice& lattice, int axis, Interval bounds);

/// Sets `cycle`, `period` and `periodLength`, so that each lattice wraps at the bounds of them all.
/// If x is `longitude`, it also wraps where that goes all round.
void wrapLattices(std::vector<Lattice>& lattices, Index3 periodic, bool endsCoincide,
                  bool longitude);

} // namespace eddyline
