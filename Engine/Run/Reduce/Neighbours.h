// A sample's position and its valid neighbours, and its volume on a curved grid.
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

} // namespace eddyline
