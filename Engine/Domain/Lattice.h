#pragma once

#include "Domain/Boxes.h"
#include "Domain/PatchGeometry.h"

#include <optional>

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
  Tensor<double> basis{};  ///< Row a is one step along axis a, or one unit of its coordinates.
  bool stretched = false;
  /// If stretched, a coordinate for each index of `extent`.
  std::array<std::vector<double>, 3> coordinates;
  /// The coordinates at which the core ends: its outer points, or the outer faces of its cells.
  Vector<double> low{}, high{};

  /// The samples that repeat along periodic axes; along other axes, `extent`.
  Extent3 cycle{};
  Index3 period{};               ///< In samples; 0 along axes that do not wrap.
  Vector<double> periodLength{}; ///< If stretched, the same in coordinates.

  /// A curvilinear patch has no use for the above but its extent. Its `cycle` holds the corners of
  /// the cubes that it may have: around its cells, or between its points.
  struct Curved {
    Index3 familySize; ///< Of all that seams connect it to, along the axes of the first of those.
    Index3 size;       ///< The same along its own.
    bool mirrored; ///< Whether its axes are left-handed; for a sheet, unlike those of that first.
    int normal;    ///< As a MappedLattice's; -1 if two components would not say which are meant.
    bool hasSeams;
    Boxes sharedCubes; ///< If it is this rank's: those that an earlier patch has too.
  };
  std::optional<Curved> curved;

  Index3 size() const { return curved ? curved->size : extent.size(); }
  bool flat(int axis) const { return size()[axis] == 1; }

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

  /// `basis`, with those of flat axes at right angles to the rest. Their dual then gives the
  /// gradient within the plane or along the line, however the flat axes lean.
  Tensor<double> squaredBasis() const;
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
