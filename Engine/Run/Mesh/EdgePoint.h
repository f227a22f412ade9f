// The point at which a surface crosses the edge between two samples. It depends on those two alone,
// so blocks, passes, ranks and stitches that each make a point make the same.
#pragma once

#include "Domain/FillValues.h"
#include "Grid/BlockGrid.h"
#include "Platform/Real.h"

#include <limits>

namespace eddyline {

/// A sample at one end of an edge.
struct End {
  double value;
  Vector<double> position;
  Vector<double> rise; ///< The criterion's gradient, if normals are wanted.
  double level; ///< Tells apart two levels' points at one position. It is 0 on a curved grid.
};

/// One array of a surface's points.
struct PointArray {
  enum Kind { positions, normals, criterion, interpolated, keys };

  Kind kind;
  FieldRef tuples;        ///< Its components lie side by side, not in planes.
  FieldRef source;        ///< The field to interpolate, if any.
  bool mayHaveFillValues; ///< True for a passed array, which loading did not check.

  EDDYLINE_HD void set(std::int64_t tuple, int component, double value) const {
    if (tuples.isDouble())
      static_cast<double*>(tuples.data)[tuple * tuples.components + component] = value;
    else
      static_cast<float*>(tuples.data)[tuple * tuples.components + component] =
          static_cast<float>(value);
  }
};

struct PointArrays {
  const PointArray* arrays;
  int count;
  bool insideIsBelow;

  /// `high` has the higher value. `sourceAt(field, component)` gives the values at both ends, and
  /// is called in the order of the arrays.
  EDDYLINE_EITHER_SIDE
  template <class F>
  EDDYLINE_HD void write(std::int64_t tuple, double isovalue, const End& low, const End& high,
                         F sourceAt) const {
    const double ratio = (isovalue - low.value) / (high.value - low.value);
    const double t = ratio >= 0 && ratio <= 1 ? ratio : 0.5; // The criterion may have overflowed.
    for (const PointArray* array = arrays; array != arrays + count; ++array) {
      if (array->kind == PointArray::keys) {
        static_cast<std::uint64_t*>(array->tuples.data)[tuple] =
            hashed(hashed(bitCast<std::uint64_t>(isovalue), low), high);
      } else if (array->kind == PointArray::criterion) {
        array->set(tuple, 0, isovalue);
      } else if (array->mayHaveFillValues) {
        writeUnlessMarked(*array, tuple, t, sourceAt);
      } else if (array->kind == PointArray::interpolated) {
        for (int c = 0; c < array->tuples.components; ++c) {
          const Values<double, 2> ends = sourceAt(array->source, c);
          array->set(tuple, c, mix(t, ends[0], ends[1]));
        }
      } else {
        const Vector<double> v = array->kind == PointArray::normals
                                     ? normal(t, low, high)
                                     : mix(t, low.position, high.position);
        EDDYLINE_UNROLL
        for (int c = 0; c < 3; ++c)
          array->set(tuple, c, v[c]);
      }
    }
  }

private:
  static constexpr double largest = std::numeric_limits<double>::max();

  EDDYLINE_HD static double mix(double t, double a, double b) {
    const auto finite = [](double value) { return smaller(larger(value, -largest), +largest); };
    return a == b ? a : (1 - t) * finite(a) + t * finite(b);
  }
  EDDYLINE_HD static Vector<double> mix(double t, const Vector<double>& a,
                                        const Vector<double>& b) {
    return {{mix(t, a[0], b[0]), mix(t, a[1], b[1]), mix(t, a[2], b[2])}};
  }

  /// Interpolates `array`, or writes NaN if either end is a fill value. Two or three components
  /// are judged as a vector, and any others as scalars.
  EDDYLINE_EITHER_SIDE
  template <class F>
  EDDYLINE_HD static void writeUnlessMarked(const PointArray& array, std::int64_t tuple, double t,
                                            F& sourceAt) {
    const int size = array.tuples.components <= 3 ? array.tuples.components : 1;
    for (int first = 0; first < array.tuples.components; first += size) {
      Values<double, 2> ends[3] = {};
      for (int c = 0; c < size; ++c)
        ends[c] = sourceAt(array.source, first + c);
      const auto isMarked = [&](int end) {
        return missing::isMarked(
            size, [&](int c) { return ends[c][end]; },
            [&](int) { return size > 1 ? 0 : int{missing::scalar}; });
      };
      const bool isMissing = isMarked(0) || isMarked(1);
      for (int c = 0; c < size; ++c)
        array.set(tuple, first + c, isMissing ? NAN : mix(t, ends[c][0], ends[c][1]));
    }
  }

  EDDYLINE_HD static std::uint64_t hashed(std::uint64_t bits, const End& end) {
    EDDYLINE_UNROLL
    for (int c = 0; c < 4; ++c)
      bits = mixBits(mixBits(bits + 1) +
                     bitCast<std::uint64_t>((c < 3 ? end.position[c] : end.level) + 0.0));
    return bits;
  }

  EDDYLINE_HD Vector<double> normal(double t, const End& low, const End& high) const {
    const Vector<double> edge = high.position - low.position, along = normalised(edge);
    Vector<double> rise = mix(t, low.rise, high.rise);
    // In rough data the wider differences can point back across the edge.
    if (const double slope = dot(rise, along), length = dot(edge, along); slope <= 0 && length > 0)
      rise = rise + along * ((high.value - low.value) / length - slope);
    return normalised(isFinite(rise[0] + rise[1] + rise[2]) ? rise : along) *
           (insideIsBelow ? 1.0 : -1.0);
  }
};

} // namespace eddyline
