#pragma once

#include "Domain/Boxes.h"
#include "Domain/PatchGeometry.h"

#include <optional>

namespace eddyline {

struct Interval {
  double low = std::numeric_limits<double>::max();
  double high = std::numeric_limits<double>::lowest();
};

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
  Tensor<double> basis{};  ///< Row a is the world vector of a unit of coordinates along axis a.
  Vector<double> anchor{}, fromAnchor{}; ///< As a PatchFrame's, for the lattice's index 0.
  int stackAxis = -1;                    ///< As Leaf::stackAxis. The lattice is flat along it.
  /// 1 on the axes along which the lattice is not flat, because other levels lie beside it.
  Index3 spans{};
  bool stretched = false;
  /// If stretched, a coordinate for each index of `extent`.
  std::array<std::vector<double>, 3> coordinates;
  /// The coordinates at which the core ends: its outer points, or the outer faces of its cells.
  Vector<double> low{}, high{};

  /// The samples that repeat along periodic axes; along other axes, `extent`.
  Extent3 cycle{};
  Index3 period{};               ///< In samples; 0 along axes that do not wrap.
  Vector<double> periodLength{}; ///< If stretched, the period in coordinates.

  /// A curvilinear patch uses none of the geometry above but `extent` and `cycle`. Its `cycle`
  /// holds the corners of the cubes that it may have: around its cells, or between its points.
  struct Curved {
    Index3 familySize; ///< The size of the family, along the axes of its first patch.
    Index3 size;       ///< `familySize` along this patch's own axes.
    bool mirrored; ///< Whether the axes are left-handed; in a sheet, relative to the first patch.
    int normal;    ///< As MappedLattice::normal; -1 if it is unclear what two components mean.
    bool hasSeams;
    Boxes sharedCubes; ///< For a patch of this rank: the cubes that an earlier patch has too.
  };
  std::optional<Curved> curved;
  /// Whether this stands for a MeshGraph. It is then curved and has no members, but has bounds.
  bool isMesh = false;

  Index3 size() const {
    return curved ? curved->size : Index3::generate([&](int axis) {
      return axis == stackAxis ? 1 : larger(extent.size(axis), 1 + spans[axis]);
    });
  }
  bool flat(int axis) const { return size()[axis] == 1; }

  /// The lattice's axis that lies along the world's axis `world`, or -1.
  int axisAlong(int world) const;

  /// `cycle` without a last plane that repeats the first.
  Extent3 distinct() const {
    return {cycle.lo, Index3::generate([&](int axis) {
              return period[axis] > 0 ? cycle.lo[axis] + period[axis] : cycle.hi[axis];
            })};
  }

  /// The samples of all members.
  SampleSet samples(const std::vector<PatchGeometry>& patches) const;

  /// Widens `range` to hold the core, measured along `normal`.
  void widen(Interval& range, const Vector<double>& normal) const;

  /// The coordinate of any index, also outside the extent.
  double coordinate(int axis, int index) const;

  /// The direction in which positions along an axis are given: the world's, unless it is turned.
  Vector<double> directionOf(int axis) const {
    return axisAlong(axis) == axis ? Leaf{}.axes[axis] : normalised(basis[axis]);
  }
  double positionAlong(int axis, int index) const {
    return dot(directionOf(axis), origin + basis[axis] * coordinate(axis, index));
  }

  /// `basis`, with the rows of flat axes made unit vectors at right angles to the rest. Its dual
  /// then gives the gradient within the plane or along the line, however the flat axes lean.
  Tensor<double> squaredBasis() const;
};

/// The bounds of the lattices' cores, measured along the unit vector `normal`.
Interval boundsAlong(const std::vector<Lattice>& lattices, const Vector<double>& normal);

/// Whether longitudes within `bounds` go all round, at the spacing of a lattice's axis.
enum class Circle { open, endsCoincide, endsApart };
Circle circleOf(const Lattice& lattice, int axis, Interval bounds);

/// Sets `cycle`, `period` and `periodLength`, so that each lattice wraps at the bounds of all
/// lattices together. If x is a `longitude`, it also wraps wherever it goes all round the globe.
void wrapLattices(std::vector<Lattice>& lattices, Index3 periodic, bool endsCoincide,
                  bool longitude);

} // namespace eddyline
