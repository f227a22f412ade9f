// Bins of the values of one or two variables. Their edges and their ties are those of NumPy.
#pragma once

#include "Run/Reduce/Neighbours.h"

namespace eddyline::average {

struct BinAxis {
  int component; ///< Of input 0; or if it is negative, -1 for x, -2 for y and -3 for z.
  int count;
  bool isLog;
  double start, rate;  ///< Take a value, or its logarithm, to about its bin.
  const double* edges; ///< One more than there are bins.

  /// -1 for a value outside. The last bin has both of its edges.
  EDDYLINE_HD int binOf(double value) const {
    if (!(value >= edges[0] && value <= edges[count]))
      return -1;
    const double place = ((isLog ? std::log(value) : value) - start) * rate;
    int bin = static_cast<int>(smaller(larger(place, 0.0), count - 1.0));
    while (value < edges[bin])
      --bin;
    while (bin + 1 < count && value >= edges[bin + 1])
      ++bin;
    return bin;
  }
};

struct ValueBins {
  int variables = 0;
  BinAxis axes[2] = {};

  EDDYLINE_HD int count() const { return axes[0].count * (variables > 1 ? axes[1].count : 1); }

  /// The bins of `Width` samples of a row, or -1 where `counted` has no bit. The first variable's
  /// bins lie side by side.
  template <class Shape, int Width>
  EDDYLINE_HD Values<int, Width> binsOf(const PassView& pass, const FieldRef& values, Slot first,
                                        std::uint32_t counted) const {
    Values<int, Width> numbers;
    EDDYLINE_UNROLL
    for (int x = 0; x < Width; ++x)
      numbers[x] = (counted >> x & 1) != 0 ? 0 : -1;
    for (int i = variables - 1; i >= 0; --i) {
      const BinAxis axis = axes[i];
      EDDYLINE_UNROLL
      for (int x = 0; x < Width; ++x) {
        if (numbers[x] < 0)
          continue;
        const Slot slot{first.block, first.offset + x};
        const int bin =
            axis.binOf(axis.component >= 0 ? valueAt<Shape>(values, slot, axis.component)
                                           : placeAt<Shape>(pass, slot, ~axis.component));
        numbers[x] = bin < 0 ? -1 : numbers[x] * axis.count + bin;
      }
    }
    return numbers;
  }

private:
  template <class Shape>
  EDDYLINE_HD_OUTLINE static double placeAt(const PassView& pass, Slot slot, int axis) {
    return placeOf<Shape>(pass, pass.mapping.latticeOf(pass.topology.keys[slot.block]), slot)[axis];
  }
};

} // namespace eddyline::average
