// Numbers of the samples in and around a box that has ghosts.
#pragma once

#include "Index/CheckerboardIndex.h"

namespace eddyline {

/// Numbers the samples of an array that holds `interior` and `halo` layers around it.
template <int Dim>
struct HaloIndex {
  CartesianExtent<Dim> interior;
  Index<Dim> halo;

  EDDYLINE_HD constexpr CartesianExtent<Dim> grown() const { return interior.grow(halo); }

  EDDYLINE_HD constexpr std::int64_t operator()(Index<Dim> point) const {
    return FlatIndex<Dim>::over(grown())(point);
  }
  EDDYLINE_HD constexpr Index<Dim> point(std::int64_t number) const {
    return grown().point(number);
  }

  /// The offset in the array of the sample that has `number` when only the interior is counted.
  EDDYLINE_HD constexpr std::int64_t ofInterior(std::int64_t number) const {
    return (*this)(interior.point(number));
  }
};

/// Numbers the samples in the layers at one face of a box. What a box sends from its inner face
/// gets the same numbers in its neighbour's ghost face. `side` is 0 below and 1 above.
template <int Dim>
struct FaceIndex {
  CartesianExtent<Dim> layers;

  EDDYLINE_HD static constexpr FaceIndex inner(const CartesianExtent<Dim>& box, int axis, int side,
                                               int depth) {
    return {side == 0 ? box.split(axis, box.lo[axis] + depth).lower
                      : box.split(axis, box.hi[axis] - depth).upper};
  }
  EDDYLINE_HD static constexpr FaceIndex ghost(const CartesianExtent<Dim>& box, int axis, int side,
                                               int depth) {
    return inner(box.grow(Index<Dim>::along(axis, depth)), axis, side, depth);
  }

  EDDYLINE_HD constexpr std::int64_t count() const { return layers.count(); }
  EDDYLINE_HD constexpr std::int64_t operator()(Index<Dim> point) const {
    return FlatIndex<Dim>::over(layers)(point);
  }
  EDDYLINE_HD constexpr Index<Dim> point(std::int64_t number) const { return layers.point(number); }

  /// Numbers the even and the odd samples of the layers separately.
  EDDYLINE_HD constexpr CheckerboardIndex<Dim> byParity(ParityAxes axes = ParityAxes::all) const {
    return {layers, axes};
  }
};

} // namespace eddyline
