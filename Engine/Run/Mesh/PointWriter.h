// From the samples of a pass to the points of a surface.
#pragma once

#include "Run/Mesh/Crossings.h"
#include "Run/Reduce/Neighbours.h"

namespace eddyline {

template <class Shape>
struct EndReader {
  PassView pass;
  FieldRef criterion;
  bool normals;

  /// Reads the End of a valid sample. `near(by)` gives the slot that is so far from it.
  template <class F>
  EDDYLINE_HD End operator()(F near) const {
    const Slot slot = near(Index3{});
    const Index3 key = pass.topology.keys[slot.block], at = Shape::sampleAt(key, slot.offset);
    const MappedLattice& lattice = pass.mapping.latticeOf(key);
    const bool curved = pass.positions.data != nullptr;
    End end{valueAt<Shape>(criterion, slot),
            curved ? positionAt<Shape>(pass, slot) : lattice.origin,
            {},
            curved ? 0.0 : lattice.firstKey};
    Tensor<double> tangents{};
    Vector<double> changes{};
    EDDYLINE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const auto x = [&](int steps) {
        return pass.mapping.coordinate(lattice, axis, at[axis] + steps);
      };
      if (!curved)
        end.position = end.position + lattice.basis[axis] * x(0);
      if (!normals || axis >= activeAxes<Shape>)
        continue;
      const Difference ends = differenceAlong<Shape>(pass, axis, near);
      changes[axis] = valueAt<Shape>(criterion, ends.high) - valueAt<Shape>(criterion, ends.low);
      if (curved)
        tangents[axis] = positionAt<Shape>(pass, ends.high) - positionAt<Shape>(pass, ends.low);
      else if (ends.below + ends.above > 0)
        end.rise =
            end.rise + lattice.dual[axis] * (changes[axis] / (x(ends.above) - x(-ends.below)));
    }
    if (curved && normals)
      end.rise = gradientOf(tangents, changes);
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
