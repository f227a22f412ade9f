// The velocity of several levels. A particle moves with the finest that has the sample nearest to
// it.
#pragma once

#include "Operators/FTLE/SpaceView.h"

namespace eddyline::ftle {

/// A Level, for a kernel.
struct LevelView : LevelPlace {
  SampleSetView own, held;
};

struct LevelsView {
  const LevelView* levels; ///< The finest first.
  int count;

  /// Where the sample that is nearest to a position is in the array of a step, or -1. Positions
  /// count the space's samples from its first.
  EDDYLINE_HD std::int64_t nearestAt(const Vector<double>& position) const {
    Vector<double> at;
    const LevelView* const level = find(position, at);
    return level != nullptr ? level->first + SampleFinder(level->held)(nearest(*level, at)) : -1;
  }

  /// The rates at a position. They are NaN where a sample that counts is invalid.
  template <class Real>
  EDDYLINE_HD Vector<Real> ratesAt(const Rates<Real>* samples,
                                   const Vector<double>& position) const {
    const Vector<Real> none{{NAN, NAN, NAN}};
    Vector<double> at;
    const LevelView* const level = find(position, at);
    if (level == nullptr)
      return none;
    // The outermost cells extend outward. Beyond a periodic face there are images.
    const Index3 lower = Index3::generate([&](int a) {
      return level->period[a] > 0 ? static_cast<int>(std::floor(at[a]))
                                  : within(*level, a, at[a], 2);
    });
    SampleFinder numberOf(level->held);
    Vector<Real> sum{};
    EDDYLINE_UNROLL
    for (int corner = 0; corner < 8; ++corner) {
      const Index3 by{{corner & 1, corner >> 1 & 1, corner >> 2}};
      Real weight = 1;
      EDDYLINE_UNROLL
      for (int a = 0; a < 3; ++a) {
        const Real share = level->bounds.size(a) > 1 ? static_cast<Real>(at[a] - lower[a]) : 0;
        weight *= by[a] != 0 ? share : 1 - share;
      }
      if (weight == 0)
        continue;
      const int number = numberOf(lower + by);
      if (number < 0)
        return none;
      const Rates<Real> rates = samples[level->first + number];
      sum = sum + Vector<Real>{{rates[0], rates[1], rates[2]}} * weight;
    }
    return sum;
  }

private:
  /// The level for a position, or null. `at` gets
  /// that position in the level's indices.
  EDDYLINE_HD const LevelView* find(const Vector<double>& position, Vector<double>& at) const {
    for (const LevelView* level = levels; level != levels + count; ++level) {
      EDDYLINE_UNROLL
      for (int a = 0; a < 3; ++a) {
        at[a] = position[a] * level->scale[a] + level->offset[a];
        if (const double period = level->period[a]; period > 0)
          at[a] -= period * std::floor((at[a] - level->bounds.lo[a] + 0.5) / period);
      }
      if (SampleFinder(level->own)(nearest(*level, at)) >= 0)
        return level;
    }
    return nullptr;
  }

  EDDYLINE_HD static Index3 nearest(const LevelView& level, const Vector<double>& at) {
    return Index3::generate([&](int a) { return within(level, a, at[a] + 0.5, 1); });
  }

  /// `at` rounded down, but so that `samples` from there on lie within the level's bounds.
  EDDYLINE_HD static int within(const LevelView& level, int axis, double at, int samples) {
    const double last = larger(level.bounds.hi[axis] - samples, level.bounds.lo[axis]);
    return static_cast<int>(
        std::floor(at > level.bounds.lo[axis] ? smaller(at, last) : level.bounds.lo[axis]));
  }
};

} // namespace eddyline::ftle
