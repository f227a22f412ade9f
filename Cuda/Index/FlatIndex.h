#pragma once

#include "Index/CartesianExtent.h"

namespace eddyline {

/// Turns signed coordinates into a 64-bit offset in a dense array.
///
/// A plane needs no special case: its flat axis has one value, so that stride never counts.
template <int Dim>
struct FlatIndex {
  std::int64_t stride[Dim];
  std::int64_t base; ///< Offset of coordinate 0, which need not lie in the array.

  /// The index of an array that holds exactly `extent`, axis 0 fastest.
  EDDYLINE_HD static constexpr FlatIndex over(const CartesianExtent<Dim>& extent) {
    FlatIndex index{};
    std::int64_t step = 1;
    for (int axis = 0; axis < Dim; ++axis) {
      index.stride[axis] = step;
      step *= extent.size(axis);
    }
    return index.shift(extent.lo);
  }

  EDDYLINE_HD constexpr std::int64_t operator()(Index<Dim> point) const {
    std::int64_t offset = base;
    for (int axis = 0; axis < Dim; ++axis)
      offset += stride[axis] * point[axis];
    return offset;
  }

  /// The index of the same array after every sample has moved by `by`.
  EDDYLINE_HD constexpr FlatIndex shift(Index<Dim> by) const {
    FlatIndex moved = *this;
    moved.base = (*this)(-by);
    return moved;
  }

  /// The index of the same array with its axes reordered: new axis `a` is old axis `axes[a]`.
  EDDYLINE_HD constexpr FlatIndex permute(Index<Dim> axes) const {
    FlatIndex turned = *this;
    for (int axis = 0; axis < Dim; ++axis)
      turned.stride[axis] = stride[axes[axis]];
    return turned;
  }
};

} // namespace eddyline
