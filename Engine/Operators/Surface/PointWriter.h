#pragma once

#include "Operators/Surface/Crossings.h"

namespace eddyline {

/// One array of a surface's points.
struct PointArray {
  FieldRef tuples; ///< Its components lie side by side, not in planes.
  FieldRef source; ///< If it is interpolated.

  EDDYLINE_HD void set(std::int64_t tuple, int component, double value) const {
    if (tuples.isDouble())
      static_cast<double*>(tuples.data)[tuple * tuples.components + component] = value;
    else
      static_cast<float*>(tuples.data)[tuple * tuples.components + component] =
          static_cast<float>(value);
  }
};

/// Computes the arrays of one point. They depend on its edge alone, so passes and ranks that both
/// make a point make the same.
template <class Shape>
struct PointWriter {
  static constexpr double largest = std::numeric_limits<double>::max();

  Crossings<Shape> crossings;
  MappingView mapping;
  FieldRef criterion;
  double isovalue;
  bool insideIsBelow;
  bool normals;
  int arrayCount;
  const PointArray* arrays; ///< In the order of ContourSetup.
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
    const Index3 ends[2] = {Index3::along(0, x), Index3::along(0, x) + Index3::along(axis, 1)};
    const Slot low = crossings.from(row, ends[0]);
    const Slot high = crossings.from(row, ends[1]);
    const double a = valueAt<Shape>(criterion, low);
    const double b = valueAt<Shape>(criterion, high);
    const double ratio = (isovalue - a) / (b - a);
    const double t = ratio >= 0 && ratio <= 1 ? ratio : 0.5; // The criterion may have overflowed.
    const auto mix = [&](double atLow, double atHigh) {
      const auto finite = [](double value) { return smaller(larger(value, -largest), +largest); };
      return atLow == atHigh ? atLow : (1 - t) * finite(atLow) + t * finite(atHigh);
    };

    const Index3 key = crossings.topology.keys[low.block];
    const MappedLattice& lattice = mapping.latticeOf(key);
    const Index3 first = Shape::sampleAt(key, low.offset) - ends[0];
    Vector<double> position = lattice.origin;
    Vector<double> rise{};
    EDDYLINE_UNROLL
    for (int d = 0; d < 3; ++d) {
      position =
          position + lattice.steps[d] * mix(mapping.coordinate(lattice, d, first[d] + ends[0][d]),
                                            mapping.coordinate(lattice, d, first[d] + ends[1][d]));
      if (!normals || d >= activeAxes<Shape>)
        continue;
      double slope =
          mix(slopeAt(lattice, row, first, ends[0], d), slopeAt(lattice, row, first, ends[1], d));
      // In rough data the wider differences can point back across the edge.
      if (d == axis && (b > a ? slope <= 0 : slope >= 0))
        slope = (b - a) / (mapping.coordinate(lattice, d, first[d] + ends[1][d]) -
                           mapping.coordinate(lattice, d, first[d] + ends[0][d]));
      rise = rise + lattice.dual[d] * slope;
    }
    if (normals && !isFinite(rise[0] + rise[1] + rise[2]))
      rise = lattice.dual[axis] * (b > a ? 1.0 : -1.0);
    const Vector<double> outward = normalised(rise) * (insideIsBelow ? 1.0 : -1.0);
    EDDYLINE_UNROLL
    for (int c = 0; c < 3; ++c) {
      arrays[0].set(tuple, c, position[c]);
      if (normals)
        arrays[1].set(tuple, c, outward[c]);
    }
    for (int i = normals ? 2 : 1; i < arrayCount; ++i)
      for (int c = 0; c < arrays[i].tuples.components; ++c)
        arrays[i].set(tuple, c,
                      mix(valueAt<Shape>(arrays[i].source, low, c),
                          valueAt<Shape>(arrays[i].source, high, c)));
    if (edgeCodes != nullptr)
      edgeCodes[tuple] =
          static_cast<std::uint16_t>(3 * (low.offset - x) + axis * Shape::edge(0) + x);
  }

private:
  /// A central difference of the criterion, or a one-sided one beside an invalid sample. A corner
  /// of a valid cube has a valid neighbour along each axis.
  EDDYLINE_HD double slopeAt(const MappedLattice& lattice, std::int64_t row, Index3 first,
                             Index3 at, int axis) const {
    double values[2];
    double places[2];
    EDDYLINE_UNROLL
    for (int side = 0; side < 2; ++side) {
      const Index3 next = at + Index3::along(axis, 2 * side - 1);
      const Index3 used = crossings.valid[crossings.from(row, next)] ? next : at;
      values[side] = valueAt<Shape>(criterion, crossings.from(row, used));
      places[side] = mapping.coordinate(lattice, axis, first[axis] + used[axis]);
    }
    return (values[1] - values[0]) / (places[1] - places[0]);
  }
};

} // namespace eddyline
