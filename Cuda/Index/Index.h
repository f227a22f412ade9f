#pragma once

#include "Index/Portable.h"

namespace eddyline {

/// Signed coordinates of a sample or a block. Axis 0 varies fastest in memory.
template <int Dim>
struct Index {
  static_assert(Dim >= 1 && Dim <= 5);
  int at[Dim];

  EDDYLINE_HD constexpr int& operator[](int axis) { return at[axis]; }
  EDDYLINE_HD constexpr int operator[](int axis) const { return at[axis]; }

  /// The index whose coordinate on each axis is `coordinate(axis)`.
  template <class F>
  EDDYLINE_HD static constexpr Index generate(F coordinate) {
    Index index{};
    for (int axis = 0; axis < Dim; ++axis)
      index[axis] = coordinate(axis);
    return index;
  }

  EDDYLINE_HD static constexpr Index filled(int value) {
    return generate([=](int) { return value; });
  }

  /// The index that is `length` on `axis`, and 0 on the other axes.
  EDDYLINE_HD static constexpr Index along(int axis, int length) {
    return generate([=](int other) { return other == axis ? length : 0; });
  }

  EDDYLINE_HD friend constexpr Index operator+(Index a, Index b) {
    return generate([&](int axis) { return a[axis] + b[axis]; });
  }
  EDDYLINE_HD friend constexpr Index operator-(Index a, Index b) {
    return generate([&](int axis) { return a[axis] - b[axis]; });
  }
  EDDYLINE_HD friend constexpr Index operator*(Index a, Index b) {
    return generate([&](int axis) { return a[axis] * b[axis]; });
  }
  EDDYLINE_HD friend constexpr Index operator-(Index a) { return Index{} - a; }

  EDDYLINE_HD friend constexpr bool operator==(Index a, Index b) {
    bool equal = true;
    for (int axis = 0; axis < Dim; ++axis)
      equal = equal && a[axis] == b[axis];
    return equal;
  }
  EDDYLINE_HD friend constexpr bool operator!=(Index a, Index b) { return !(a == b); }

  /// Memory order: the last axis is the most significant.
  EDDYLINE_HD friend constexpr bool operator<(Index a, Index b) {
    for (int axis = Dim - 1; axis > 0; --axis)
      if (a[axis] != b[axis])
        return a[axis] < b[axis];
    return a[0] < b[0];
  }
};

using Index3 = Index<3>;

} // namespace eddyline
