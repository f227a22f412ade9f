#pragma once

#include "Index/FlatIndex.h"

namespace eddyline {

/// The axes whose coordinates add up to a sample's parity.
enum class ParityAxes { all, allButLast };

/// Numbers the even and the odd samples of a box apart, each in memory order.
///
/// Parity goes by the coordinates themselves, so neighbouring boxes agree on it. Sizes may be odd:
/// within a slice, the part of the box that the parity axes span, samples 2n and 2n + 1 always
/// differ in parity.
template <int Dim>
struct CheckerboardIndex {
  CartesianExtent<Dim> extent;
  ParityAxes axes = ParityAxes::all;

  struct Site {
    int parity;
    std::int64_t number;
  };

  EDDYLINE_HD constexpr int parity(Index<Dim> point) const {
    int bits = 0;
    for (int axis = 0; axis < Dim; ++axis)
      bits ^= axis < Dim - 1 || axes == ParityAxes::all ? point[axis] : 0;
    return bits & 1;
  }

  EDDYLINE_HD constexpr std::int64_t count(int ofParity) const {
    return extent.empty() ? 0 : extent.count() / slice() * inSlice(ofParity);
  }

  EDDYLINE_HD constexpr Site operator()(Index<Dim> point) const {
    const std::int64_t flat = FlatIndex<Dim>::over(extent)(point);
    return {parity(point), flat / slice() * inSlice(parity(point)) + flat % slice() / 2};
  }

  /// The coordinates of a site: the inverse of operator().
  EDDYLINE_HD constexpr Index<Dim> point(Site site) const {
    const std::int64_t each = inSlice(site.parity);
    const std::int64_t flat = site.number / each * slice() + site.number % each * 2;
    return extent.point(flat + (parity(extent.point(flat)) ^ site.parity));
  }

  /// The site at offset `by` from `site`, wrapped around the box.
  EDDYLINE_HD constexpr Site shift(Site site, Index<Dim> by) const {
    return (*this)(extent.wrap(point(site) + by));
  }

private:
  EDDYLINE_HD constexpr std::int64_t slice() const {
    return extent.count() / (axes == ParityAxes::all ? 1 : extent.size(Dim - 1));
  }
  EDDYLINE_HD constexpr std::int64_t inSlice(int ofParity) const {
    return (slice() + (parity(extent.lo) == ofParity ? 1 : 0)) / 2;
  }
};

} // namespace eddyline
