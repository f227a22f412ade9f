// Which samples a derivative uses, and with which weights.
#pragma once

#include "Index/Portable.h"

namespace eddyline {

/// The samples below and above the centre that a derivative uses.
struct Window {
  int below;
  int above;
};

/// One rule for domain edges, masks, NaN and the rims of AMR levels.
struct DerivativeRule {
  static constexpr int maxRadius = 4;
  static constexpr int maxReach = 8;

  int order = 2;
  int edgeOrder = 2;

  /// Samples on each side of a full central window.
  EDDYLINE_HD constexpr int radius() const { return order / 2; }

  /// How far any window of the first (`degree` 1) or second derivative extends.
  EDDYLINE_HD constexpr int reach(int degree) const {
    return larger(radius(), smaller(smaller(edgeOrder, order) + degree - 1, int{maxReach}));
  }

  /// The window for a sample with `valid` consecutive valid neighbours on each side.
  EDDYLINE_HD constexpr Window window(Window valid, int degree) const {
    const int edge = smaller(edgeOrder, order);
    const int shorter = smaller(smaller(valid.below, valid.above), radius());
    if (2 * shorter >= edge)
      return {shorter, shorter};
    const int longer = smaller(smaller(edge + degree - 1 - shorter, int{maxReach}),
                               larger(valid.below, valid.above));
    return valid.below < valid.above ? Window{shorter, longer} : Window{longer, shorter};
  }
};

/// The weight of `f[offset] - f[0]` in the derivative at `x[0]` of the polynomial through the
/// window. Weighting differences, not values, is what makes a large offset in the data harmless.
EDDYLINE_HD_OUTLINE double lagrangeWeight(const double* x, Window window, int offset, int degree) {
  const double own = x[offset] - x[0];
  double slope = 1 / own;
  double curvature = 0;
  for (int other = -window.below; other <= window.above; ++other) {
    if (other == 0 || other == offset)
      continue;
    const double distance = x[other] - x[0];
    slope *= distance / (distance - own);
    curvature -= 2 / distance;
  }
  return degree == 1 ? slope : slope * curvature;
}

} // namespace eddyline
