#pragma once

#include "Index/Index.h"

namespace eddyline {

/// The box of indices from `lo` up to, but not including, `hi`.
template <int Dim>
struct CartesianExtent {
  using Point = Index<Dim>;
  Point lo, hi;

  struct Halves;

  EDDYLINE_HD static constexpr CartesianExtent ofSize(Point size) { return {Point{}, size}; }
  EDDYLINE_HD static constexpr CartesianExtent at(Point point) {
    return {point, point + Point::filled(1)};
  }

  EDDYLINE_HD constexpr int size(int axis) const {
    return hi[axis] > lo[axis] ? hi[axis] - lo[axis] : 0;
  }
  EDDYLINE_HD constexpr Point size() const {
    return Point::generate([&](int axis) { return size(axis); });
  }
  EDDYLINE_HD constexpr std::int64_t count() const {
    std::int64_t product = 1;
    for (int axis = 0; axis < Dim; ++axis)
      product *= size(axis);
    return product;
  }
  EDDYLINE_HD constexpr bool empty() const {
    bool none = false;
    for (int axis = 0; axis < Dim; ++axis)
      none = none || hi[axis] <= lo[axis];
    return none;
  }

  EDDYLINE_HD constexpr bool contains(Point point) const {
    bool inside = true;
    for (int axis = 0; axis < Dim; ++axis)
      inside = inside && lo[axis] <= point[axis] && point[axis] < hi[axis];
    return inside;
  }
  EDDYLINE_HD constexpr bool contains(const CartesianExtent& other) const {
    return other.empty() || intersect(other) == other;
  }

  EDDYLINE_HD constexpr CartesianExtent intersect(const CartesianExtent& other) const {
    return {Point::generate([&](int axis) { return larger(lo[axis], other.lo[axis]); }),
            Point::generate([&](int axis) { return smaller(hi[axis], other.hi[axis]); })};
  }

  /// The smallest box that holds both this box and `other`.
  EDDYLINE_HD constexpr CartesianExtent enclose(const CartesianExtent& other) const {
    if (empty() || other.empty())
      return empty() ? other : *this;
    return {Point::generate([&](int axis) { return smaller(lo[axis], other.lo[axis]); }),
            Point::generate([&](int axis) { return larger(hi[axis], other.hi[axis]); })};
  }

  /// Adds `layers` on both sides of each axis; negative layers shrink the box.
  EDDYLINE_HD constexpr CartesianExtent grow(Point layers) const {
    return {lo - layers, hi + layers};
  }
  EDDYLINE_HD constexpr CartesianExtent grow(int layers) const {
    return grow(Point::filled(layers));
  }
  EDDYLINE_HD constexpr CartesianExtent shift(Point by) const { return {lo + by, hi + by}; }

  /// The index in the box that a periodic domain makes of `point`.
  EDDYLINE_HD constexpr Point wrap(Point point) const {
    return Point::generate(
        [&](int axis) { return lo[axis] + floorMod(point[axis] - lo[axis], size(axis)); });
  }

  /// Splits the box along `axis` into the part below `position` and the part from there on.
  EDDYLINE_HD constexpr Halves split(int axis, int position) const {
    Halves halves{*this, *this};
    halves.lower.hi[axis] = smaller(position, hi[axis]);
    halves.upper.lo[axis] = larger(position, lo[axis]);
    return halves;
  }

  /// The cells between the box's points. As in VTK, an axis with one point has one layer of cells.
  EDDYLINE_HD constexpr CartesianExtent cells() const {
    return {lo, hi - Point::generate([&](int axis) { return size(axis) > 1 ? 1 : 0; })};
  }
  /// The corner points of the box's cells.
  EDDYLINE_HD constexpr CartesianExtent points() const {
    return empty() ? *this : CartesianExtent{lo, hi + Point::filled(1)};
  }

  /// The coarse cells of size `edge` that this box touches, where cell 0 starts at index 0.
  EDDYLINE_HD constexpr CartesianExtent coarsen(Point edge) const {
    if (empty())
      return {};
    return {Point::generate([&](int axis) { return floorDiv(lo[axis], edge[axis]); }),
            Point::generate([&](int axis) { return floorDiv(hi[axis] - 1, edge[axis]) + 1; })};
  }
  /// The fine indices within this box of coarse cells, each of size `edge`.
  EDDYLINE_HD constexpr CartesianExtent refine(Point edge) const { return {lo * edge, hi * edge}; }

  /// The index that is `number` places from `lo` in memory order: the inverse of
  /// FlatIndex::over(*this).
  EDDYLINE_HD constexpr Point point(std::int64_t number) const {
    Point result = lo;
    for (int axis = 0; axis < Dim - 1; ++axis) {
      result[axis] += static_cast<int>(number % size(axis));
      number /= size(axis);
    }
    result[Dim - 1] += static_cast<int>(number);
    return result;
  }

  /// Calls `visit(point)` for each index, in memory order.
  template <class F>
  void forEach(F visit) const {
    for (Point point = lo; !empty() && point[Dim - 1] < hi[Dim - 1];) {
      visit(point);
      int axis = 0;
      while (++point[axis] == hi[axis] && axis < Dim - 1) {
        point[axis] = lo[axis];
        ++axis;
      }
    }
  }

  /// The first index of each line along axis 0.
  EDDYLINE_HD constexpr CartesianExtent lineStarts() const { return split(0, lo[0] + 1).lower; }

  EDDYLINE_HD friend constexpr bool operator==(const CartesianExtent& a, const CartesianExtent& b) {
    return a.lo == b.lo && a.hi == b.hi;
  }
  EDDYLINE_HD friend constexpr bool operator!=(const CartesianExtent& a, const CartesianExtent& b) {
    return !(a == b);
  }
};

template <int Dim>
struct CartesianExtent<Dim>::Halves {
  CartesianExtent lower, upper;
};

using Extent3 = CartesianExtent<3>;

} // namespace eddyline
