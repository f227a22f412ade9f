// Where the no-slip walls of a lattice lie, as seen from the samples beside them.
#pragma once

#include "Operators/Derivatives/CellFaces.h"
#include "Operators/Derivatives/Sample.h"

namespace eddyline {

struct WalledLattice {
  int firstBox, endBox; ///< The boxes within which a sample that is no fluid is a solid.
  bool isWall[3][2];    ///< For the faces of those boxes, along the grid's axes.
  bool ofCells;         ///< Staggered points count as cells.
};

struct WallLayout {
  bool atMasks;
  int distance;                       ///< The field of the signed distance, or -1.
  std::size_t lattices, boxes, faces; ///< Tables of WalledLattice, Extent3 and CellFaces.
};

/// Has the program load what it takes to find the domain's walls. Throws if they cannot be found.
WallLayout addWalls(Program& program);

/// What lies beside a valid sample, along an axis of the grid. A `side` is -1 or 1.
struct WallFinder {
  WallLayout layout;
  FieldRef distance;

  struct Wall {
    enum Kind { none, ofBorder, ofDistance } kind;
    Vector<double> way; ///< From the sample.
    double share;       ///< That way, as a share of the one to the next sample.
  };

  EDDYLINE_HD const WalledLattice& walledOf(const Sample& sample) const {
    return sample.args.table<WalledLattice>(
        layout.lattices)[&sample.lattice - sample.args.mapping.lattices];
  }

  EDDYLINE_HD bool isLast(const Sample& from, int axis, int side) const {
    const Index3 next = from.index() + Index3::along(axis, side);
    for (int box = walledOf(from).firstBox; box < walledOf(from).endBox; ++box)
      if (from.args.table<Extent3>(layout.boxes)[box].contains(next))
        return false;
    return true;
  }

  /// The way to the next sample, or to where that would be; 0 if nothing tells.
  EDDYLINE_HD Vector<double> wayToNext(const Sample& from, int axis, int side) const {
    const MappingView& mapping = from.args.mapping;
    if (from.args.positions.data == nullptr) {
      const int at = from.index()[axis];
      return from.lattice.basis[axis] * (mapping.coordinate(from.lattice, axis, at + side) -
                                         mapping.coordinate(from.lattice, axis, at));
    }
    const int steps = stepToModel(from, axis, side);
    return (from.beside(axis, steps).position() - from.position()) * double(steps * side);
  }

  /// The share of wayToNext() at which the sample's cell ends.
  EDDYLINE_HD double shareToBorder(const Sample& from, int axis, int side) const {
    if (const FieldRef& places = from.args.positions; places.components > 3) {
      const double own = from.read(places, 3),
                   both = own + from.beside(axis, stepToModel(from, axis, side)).read(places, 3);
      return both > 0 ? own / both : 0.5;
    }
    if (!from.lattice.stretched)
      return 0.5;
    const std::int64_t entry = from.lattice.table[axis] + from.index()[axis];
    const double* const x = from.args.mapping.coordinates + entry;
    return from.args.table<CellFaces>(layout.faces)[entry].offsets[side > 0] / (x[side] - x[0]);
  }

  EDDYLINE_HD_OUTLINE Wall wallBeside(const Sample& from, int axis, int side) const {
    const Sample next = from.beside(axis, side), before = from.beside(axis, -side);
    const bool isEnd = isLast(from, axis, side);
    if (next.isValidOrGap() || !(isEnd ? walledOf(from).isWall[axis][side > 0] : layout.atMasks))
      return {};
    Wall wall{Wall::ofBorder, wayToNext(from, axis, side), shareToBorder(from, axis, side)};
    if (largestMagnitude(wall.way) == 0)
      return {};
    if (isEnd && !walledOf(from).ofCells && isAtRest(from, before))
      wall.share = 0;
    if (!isEnd && distance.data != nullptr) {
      const double own = from.read(distance, 0);
      double beyond = next.slot.block != noBlock ? next.read(distance, 0) : NAN;
      if (std::isnan(beyond) && before.isValid())
        beyond = own - (before.read(distance, 0) - own) * norm(wall.way) /
                           norm(wayToNext(from, axis, -side));
      if (beyond <= 0 && isFinite(own - beyond))
        wall = {Wall::ofDistance, wall.way, own / (own - beyond)};
    }
    wall.way = wall.way * wall.share;
    return wall;
  }

private:
  /// On a curved grid, the step to the sample whose place says where the next one is: to that one,
  /// or back, or else 0. A solid's position may be garbage, and has to go with the fluid's.
  EDDYLINE_HD int stepToModel(const Sample& from, int axis, int side) const {
    const Sample next = from.beside(axis, side), before = from.beside(axis, -side);
    const bool hasBefore = before.isValidOrGap();
    if (next.isValidOrGap())
      return side;
    if (next.slot.block == noBlock || isLast(from, axis, side))
      return hasBefore ? -side : 0;
    const Vector<double> given = next.position() - from.position();
    if (!hasBefore)
      return isFinite(norm(given)) ? side : 0;
    const Vector<double> usual = from.position() - before.position();
    return norm(given - usual) < 0.8 * larger(norm(given), norm(usual)) ? side : -side;
  }

  /// A point on the domain's face lies on the wall there, unless it moves. Then it stands for a
  /// cell, as the arrays of many solvers do, and has a fifth or more of the next one's speed.
  EDDYLINE_HD static bool isAtRest(const Sample& point, const Sample& inner) {
    const FieldRef& values = point.args.input;
    double own = 0, scale = 0;
    for (int c = 0; c < values.components; ++c) {
      own = largerMagnitude(own, point.read(values, c));
      scale = inner.isValid() ? largerMagnitude(scale, inner.read(values, c)) : 0;
    }
    return own <= 0.05 * scale;
  }
};

} // namespace eddyline
