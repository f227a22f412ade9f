// From the samples of a pass to the points of a surface.
#pragma once

#include "Operators/Surface/Crossings.h"

namespace eddyline {

template <class Shape>
struct EndReader {
  PassView pass;
  FieldRef criterion;
  bool normals;

  /// Of a valid sample. `near(by)` gives the slot that is so far from it.
  template <class F>
  EDDYLINE_HD End operator()(F near) const {
    const Slot slot = near(Index3{});
    const Index3 key = pass.topology.keys[slot.block], at = Shape::sampleAt(key, slot.offset);
    const MappedLattice& lattice = pass.mapping.latticeOf(key);
    End end{valueAt<Shape>(criterion, slot), lattice.origin, {}};
    EDDYLINE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const auto x = [&](int steps) {
        return pass.mapping.coordinate(lattice, axis, at[axis] + steps);
      };
      end.position = end.position + lattice.steps[axis] * x(0);
      if (!normals || axis >= activeAxes<Shape>)
        continue;
      // A central difference, or a one-sided one beside an invalid sample.
      const Slot below = near(Index3::along(axis, -1)), above = near(Index3::along(axis, 1));
      const bool hasBelow = MaskView<Shape>{pass.valid}[below],
                 hasAbove = MaskView<Shape>{pass.valid}[above];
      const double change = valueAt<Shape>(criterion, hasAbove ? above : slot) -
                            valueAt<Shape>(criterion, hasBelow ? below : slot);
      if (hasBelow || hasAbove)
        end.rise =
            end.rise + lattice.dual[axis] * (change / (x(hasAbove ? 1 : 0) - x(hasBelow ? -1 : 0)));
    }
    return end;
  }
};

template <class Shape>
struct PointWriter {
  Crossings<Shape> crossings;
  EndReader<Shape> ends;
  double isovalue;
  PointArrays arrays;
  std::uint16_t* edgeCodes;

  /// Writes a row's point `number` as `tuple` of each array.
  EDDYLINE_HD void write(std::int64_t row, int number, std::int64_t tuple) const {
    const RowCrossings bits = crossings.rows[row];
    const int axis = number < bits.pointsBefore(1, 0)   ? 0
                     : number < bits.pointsBefore(2, 0) ? 1
                                                        : 2;
    int x = 0;
    while (bits.pointsBefore(axis, x + 1) <= number)
      ++x;
    const Slot first = crossings.from(row, Index3::along(0, x));
    const int falls = crossings.above[first] ? 1 : 0;
    const Index3 low = Index3::along(0, x) + Index3::along(axis, falls);
    const Index3 high = Index3::along(0, x) + Index3::along(axis, 1 - falls);
    const auto endAt = [&](Index3 at) {
      return ends([&](Index3 by) { return crossings.from(row, at + by); });
    };
    const Slot slots[2] = {crossings.from(row, low), crossings.from(row, high)};
    arrays.write(tuple, isovalue, endAt(low), endAt(high), [&](const FieldRef& field, int c) {
      return Values<double, 2>{
          {valueAt<Shape>(field, slots[0], c), valueAt<Shape>(field, slots[1], c)}};
    });
    if (edgeCodes != nullptr)
      edgeCodes[tuple] =
          static_cast<std::uint16_t>(3 * (first.offset - x) + axis * Shape::edge(0) + x);
  }
};

} // namespace eddyline
