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

  /// The first variable's bins lie side by side.
  template <class Shape>
  EDDYLINE_HD int binOf(const PassView& pass, const FieldRef& values, Slot slot) const {
    int number = 0;
    for (int i = variables - 1; i >= 0; --i) {
      const BinAxis& axis = axes[i];
      const double value =
          axis.component >= 0
              ? valueAt<Shape>(values, slot, axis.component)
              : placeOf<Shape>(pass, pass.mapping.latticeOf(pass.topology.keys[slot.block]),
                               slot)[~axis.component];
      const int bin = axis.binOf(value);
      if (bin < 0)
        return -1;
      number = number * axis.count + bin;
    }
    return number;
  }
};

} // namespace eddyline::average
