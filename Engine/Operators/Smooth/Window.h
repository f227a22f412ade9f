// Correlations and medians, on a dense copy of one component of a block and its surroundings.
#pragma once

#include "Grid/TileRow.h"
#include "Operators/Smooth/Smoothing.h"

#include <limits>
#include <utility>

namespace eddyline {

/// Batcher's merge exchange: pairs to put in order, one after another, to sort `N` values.
template <int N>
struct SortingNetwork {
  int low[N * N] = {}, high[N * N] = {};
  int count = 0;

  constexpr SortingNetwork() {
    for (int merged = 1; merged < N; merged *= 2)
      for (int apart = merged; apart >= 1; apart /= 2)
        for (int from = apart % merged; from + apart < N; from += 2 * apart)
          for (int i = from; i < from + apart && i + apart < N; ++i)
            if (i / (2 * merged) == (i + apart) / (2 * merged)) {
              low[count] = i;
              high[count++] = i + apart;
            }
  }
};

template <int N>
inline constexpr SortingNetwork<N> sortingNetwork{};

template <int Low, int High, class Real>
EDDYLINE_HD void putInOrder(Real* values) {
  const Real a = values[Low];
  const Real b = values[High];
#ifdef __CUDA_ARCH__
  values[Low] = fmin(a, b);
  values[High] = fmax(a, b);
#else
  values[Low] = smaller(a, b);
  values[High] = larger(a, b);
#endif
}

template <int N, class Real, int... Pairs>
EDDYLINE_HD void sortSmall(Real* values, std::integer_sequence<int, Pairs...>) {
  (putInOrder<sortingNetwork<N>.low[Pairs], sortingNetwork<N>.high[Pairs]>(values), ...);
}

template <class Real>
EDDYLINE_HD Real meanOf(Real a, Real b) {
  return a == b ? a : a / 2 + b / 2;
}

/// One component around a block. Invalid samples are NaN for a median, and 0 for a correlation.
template <class Shape, class Real>
struct WindowTile {
  static constexpr int maxRadius = 5;
  static constexpr Real infinity = std::numeric_limits<Real>::infinity();
  static constexpr Real noValue = std::numeric_limits<Real>::quiet_NaN();

  Real* values;
  Index3 radius;

  EDDYLINE_HD Index3 size() const { return Shape::edges() + radius + radius; }
  EDDYLINE_HD int rows() const { return size()[1] * size()[2]; }
  EDDYLINE_HD int count() const { return size()[0] * rows(); }

  /// Whether smallMedian() applies.
  EDDYLINE_HD bool isSmall() const { return radius == Index3{{1, 1, activeAxes<Shape> - 2}}; }

  /// Loads one row of the tile. `near` has the surrounding blocks, by fullNeighbourNumber().
  EDDYLINE_HD void loadRow(const StageArgs& args, const int* near, int component, int row,
                           bool median) const {
    const Index3 start{{0, row % size()[1] - radius[1], row / size()[1] - radius[2]}};
    loadTileRow(args.input.as<Shape, Real>(), component, MaskView<Shape>{args.valid}, near, start,
                radius[0], median ? +noValue : 0, values + row * size()[0] + radius[0]);
  }

  /// Calls `visit(pointer)` for each place in the window of the sample at `offset`.
  template <class F>
  EDDYLINE_HD void forEachInWindow(int offset, F visit) const {
    const Real* const corner = cornerOf(offset);
    for (int z = 0; z <= 2 * radius[2]; ++z)
      for (int y = 0; y <= 2 * radius[1]; ++y)
        for (int x = 0; x <= 2 * radius[0]; ++x)
          visit(corner + (z * size()[1] + y) * size()[0] + x);
  }

  /// The correlation with `weights` at `N` consecutive samples of a row.
  template <int N>
  EDDYLINE_HD Values<Real, N> correlate(int offset, const Real* weights) const {
    Values<Real, N> sums{};
    forEachInWindow(offset, [&](const Real* value) {
      for (int i = 0; i < N; ++i)
        sums[i] = multiplyAdd(*weights, value[i], sums[i]);
      ++weights;
    });
    return sums;
  }

  /// The median at radius 1. Invalid samples go to bottom and top in turn, so the middle stays put.
  EDDYLINE_HD Real smallMedian(const Real* corner) const {
    constexpr int n = activeAxes<Shape> == 3 ? 27 : 9;
    constexpr int pitch = Shape::edge(0) + 2;
    Real window[n];
    Real next = -infinity;
    EDDYLINE_UNROLL
    for (int i = 0; i < n; ++i) {
      const Real value = corner[(i / 9 * (Shape::edge(1) + 2) + i / 3 % 3) * pitch + i % 3];
      const bool valid = value == value; // NOLINT(misc-redundant-expression)
      window[i] = valid ? value : next;
      next = valid ? next : -next;
    }
    sortSmall<n>(window, std::make_integer_sequence<int, sortingNetwork<n>.count>{});
    return meanOf(window[n / 2], next < 0 ? window[n / 2] : window[n / 2 + 1]);
  }

  /// The median by bisection of the range of values, for a tile that a GPU has no room to sort.
  EDDYLINE_HD Real median(int offset) const {
    Real low = infinity;
    Real high = -infinity;
    int valid = 0;
    forEachInWindow(offset, [&](const Real* value) {
      valid += *value < infinity ? 1 : 0;
      low = smaller(low, *value);
      high = larger(high, *value);
    });
    while (low < high) {
      const Real middle = larger(low, meanOf(low, high));
      const Real pivot = middle < high ? middle : low;
      Real below = low;
      Real above = high;
      int upTo = 0;
      forEachInWindow(offset, [&](const Real* value) {
        upTo += *value <= pivot ? 1 : 0;
        below = *value <= pivot ? larger(below, *value) : below;
        above = *value > pivot ? smaller(above, *value) : above;
      });
      if (2 * upTo == valid)
        return meanOf(below, above);
      if (2 * upTo > valid)
        high = below;
      else
        low = above;
    }
    return low;
  }

  EDDYLINE_HD const Real* cornerOf(int offset) const {
    const Index3 at = Shape::local(offset);
    return values + (at[2] * size()[1] + at[1]) * size()[0] + at[0];
  }
};

} // namespace eddyline
