// A sample's position and its valid neighbours, and its volume where that depends on them.
#pragma once

#include "Plan/StageArgs.h"
#include "Platform/Span.h"

namespace eddyline {

/// The two ends of a central difference, or of a one-sided one beside an invalid sample.
struct Difference {
  Slot low, high;
  int below, above; ///< 1 if that end is the neighbour, and 0 if it is the sample.
};

/// `near(by)` gives the slot that is so far from the sample.
template <class Shape, class F>
EDDYLINE_HD Difference differenceAlong(const PassView& pass, int axis, F near) {
  const Slot low = near(Index3::along(axis, -1)), high = near(Index3::along(axis, 1));
  const bool below = MaskView<Shape>{pass.valid}[low], above = MaskView<Shape>{pass.valid}[high];
  return {below ? low : near(Index3{}), above ? high : near(Index3{}), below ? 1 : 0,
          above ? 1 : 0};
}

template <class Shape>
EDDYLINE_HD Vector<double> positionAt(const PassView& pass, Slot slot) {
  return {{valueAt<Shape>(pass.positions, slot, 0), valueAt<Shape>(pass.positions, slot, 1),
           valueAt<Shape>(pass.positions, slot, 2)}};
}

/// On any kind of grid.
template <class Shape>
EDDYLINE_HD Vector<double> placeOf(const PassView& pass, const MappedLattice& lattice, Slot slot) {
  return pass.positions.data != nullptr
             ? positionAt<Shape>(pass, slot)
             : pass.mapping.position(lattice,
                                     Shape::sampleAt(pass.topology.keys[slot.block], slot.offset));
}

/// Of a sample of a curved grid. Towards an invalid neighbour, whose position may be garbage, a
/// point reaches as far as on its other side, or with `halfEnds` not at all.
template <class Shape>
EDDYLINE_HD double curvedVolume(const PassView& pass, const MappedLattice& lattice, Slot slot,
                                bool halfEnds) {
  if (pass.positions.components > 3)
    return lattice.volume * valueAt<Shape>(pass.positions, slot, 3);
  Tensor<double> edges{};
  EDDYLINE_UNROLL
  for (int axis = 0; axis < activeAxes<Shape>; ++axis) {
    const Difference ends = differenceAlong<Shape>(
        pass, axis, [&](Index3 by) { return moved<Shape>(pass.topology, slot, by); });
    edges[axis] = (positionAt<Shape>(pass, ends.high) - positionAt<Shape>(pass, ends.low)) *
                  (halfEnds || ends.below + ends.above == 2 ? 0.5 : 1.0);
  }
  const bool isLine = lattice.samples.size(0) == 1 || lattice.samples.size(1) == 1;
  return lattice.volume * (activeAxes<Shape> == 3
                               ? std::abs(determinant(edges))
                               : norm(isLine ? edges[0] + edges[1] : cross(edges[0], edges[1])));
}

/// A gradient from the changes along the tangents, leaving out collapsed tangents.
EDDYLINE_HD_OUTLINE Vector<double> gradientOf(Tensor<double> tangents, Vector<double> changes) {
  const double longest =
      largestMagnitude(tangents[0], largestMagnitude(tangents[1], largestMagnitude(tangents[2])));
  for (Vector<double>& tangent : tangents.at)
    tangent = largestMagnitude(tangent) > 1e-8 * longest ? tangent : Vector<double>{};
  const Tensor<double> dual = spanOf(tangents).dual;
  return dual[0] * changes[0] + dual[1] * changes[1] + dual[2] * changes[2];
}

/// The way from a cell's lowest corner to one of eight, some of which a flat lattice has twice.
EDDYLINE_HD Index3 cornerOf(const MappedLattice& lattice, int corner) {
  return Index3::generate(
      [&](int axis) { return lattice.size[axis] > 1 ? corner >> axis & 1 : 0; });
}

/// The volume of a point of a mesh or of nested levels: its part of each of PassView::cells
/// around it.
template <class Shape>
EDDYLINE_HD double volumeInCells(const PassView& pass, const MappedLattice& lattice, Slot slot) {
  const Index3 at = Shape::sampleAt(pass.topology.keys[slot.block], slot.offset);
  double whole = lattice.volume, above[3], sum = 0;
  EDDYLINE_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const auto x = [&](int steps) {
      return pass.mapping.coordinate(lattice, axis, at[axis] + steps);
    };
    whole *= pass.mapping.thickness(lattice, axis, at[axis]);
    above[axis] = lattice.stretched ? (x(1) - x(0)) / (x(1) - x(-1)) : 0.5;
  }
  for (int corner = 0; corner < 8; ++corner)
    if (MaskView<Shape>{pass.cells}[moved<Shape>(pass.topology, slot, -cornerOf(lattice, corner))])
      sum += ((corner & 1) != 0 ? 1 - above[0] : above[0]) *
             ((corner & 2) != 0 ? 1 - above[1] : above[1]) *
             ((corner & 4) != 0 ? 1 - above[2] : above[2]);
  return whole * sum;
}

/// Whether a pass's volumes are those of irregularVolume(), and not the mapping's.
EDDYLINE_HD bool hasIrregularVolumes(const PassView& pass) {
  return pass.positions.data != nullptr || pass.cells != nullptr;
}

template <class Shape>
EDDYLINE_HD double irregularVolume(const PassView& pass, const MappedLattice& lattice, Slot slot,
                                   bool halfEnds) {
  return pass.cells != nullptr ? volumeInCells<Shape>(pass, lattice, slot)
                               : curvedVolume<Shape>(pass, lattice, slot, halfEnds);
}

} // namespace eddyline
