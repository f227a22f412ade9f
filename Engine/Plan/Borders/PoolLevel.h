// One level of a pool, as the kernels that fill it see it.
#pragma once

#include "Domain/Levels/Tower.h"

namespace eddyline::border {

/// Where a level's samples lie along one axis, in a unit that it shares with the next level.
struct Axis {
  const double* table; ///< For a stretched level, the coordinates by index; else null.
  double start, step;

  EDDYLINE_HD double operator()(int index) const {
    return table != nullptr ? table[index] : start + index * step;
  }
};

template <class Real>
struct PoolLevel {
  SampleSetView samples;
  Cycle cycle;
  Axis axes[3];
  Real* values;
  std::uint8_t* states;
  int components;
  bool marksGaps; ///< As Borders::marksGaps.

  EDDYLINE_HD Real* tuple(int number) const { return values + std::int64_t{number} * components; }

  /// The tuple of a sample that has a value, and else null. `numberOf` looks in `samples`.
  template <class Finder>
  EDDYLINE_HD const Real* find(Finder& numberOf, Index3 at) const {
    const int number = numberOf(cycle.period == Index3{} ? at : cycle.wrap(at));
    return number >= 0 && (states[number] & invalidState) == 0 ? tuple(number) : nullptr;
  }

  template <class Finder>
  EDDYLINE_HD bool lendsGap(Finder& numberOf, Index3 at) const {
    const int number = marksGaps ? numberOf(cycle.wrap(at)) : -1;
    return number >= 0 && (states[number] & (invalidState | wallState)) == invalidState;
  }

  EDDYLINE_HD void markGap(int number) const {
    for (int c = 0; c < components && marksGaps; ++c)
      tuple(number)[c] = static_cast<Real>(NAN);
    if (marksGaps)
      states[number] = borrowedState | invalidState;
  }
};

/// The components that a kernel has in its registers at once.
inline constexpr int componentsAtOnce = 3;

/// Calls `work(k)` for that many components, or for the `left` ones if those are fewer.
template <class F>
EDDYLINE_HD void forComponents(int left, F work) {
  EDDYLINE_UNROLL
  for (int k = 0; k < componentsAtOnce; ++k)
    if (k < left)
      work(k);
}

} // namespace eddyline::border
