// Fourth-order Runge-Kutta, in a velocity that is linear between samples and between two steps.
#pragma once

#include "Operators/FTLE/LevelsView.h"
#include "Platform/Vectorised.h"

namespace eddyline::ftle {

/// An item is a particle; on a CPU a few, in the lanes of its vectors. Positions are doubles, but
/// the ways from them within one substep are not, which spares a GPU most of its slow conversions.
template <class Real, int Axes, int Lanes, bool Stretched, bool HasLevels = false>
struct Advect {
  SpaceView space;
  const Rates<Real>*earlier, *later; ///< `earlier` is null if only one step is held.
  Leg leg;
  Particle* particles;
  std::int64_t count;
  LevelsView levels = {};

  /// For each axis and lane: a cell, and how far into it. The outermost cells extend outward.
  struct Places {
    int cells[Axes][Lanes];
    Real shares[Axes][Lanes];
  };

  /// On a stretched lattice, the search starts in `cell`.
  EDDYLINE_HD static Real locate(const AxisView& axis, double at, int& cell) {
    double x = at - axis.start;
    x -= axis.period * std::floor(x * axis.inversePeriod);
    if (Stretched && axis.size > 1) {
      while (cell > 0 && x < axis.coordinates[cell])
        --cell;
      while (cell < axis.cells - 1 && x >= axis.coordinates[cell + 1])
        ++cell;
      return static_cast<Real>(x - axis.coordinates[cell]) /
             static_cast<Real>(axis.coordinates[cell + 1] - axis.coordinates[cell]);
    }
    cell = static_cast<int>(smaller<double>(x > 0 ? x : 0, axis.cells - 1));
    return static_cast<Real>(x - cell);
  }

  /// On an even lattice: goes a way from a place, and returns the new share.
  EDDYLINE_HD static Real go(const AxisView& axis, Real share, Real way, int& cell) {
    const int wrap = axis.period > 0 ? axis.size : 0;
    if (Lanes > 1 || std::abs(way) > static_cast<Real>(axis.size))
      way -= std::trunc(way * static_cast<Real>(axis.inversePeriod)) * static_cast<Real>(wrap);
    const Real x = share + way, low = x > -0x1p30F ? x : -0x1p30F;
    const Real whole = std::floor(low < 0x1p30F ? low : 0x1p30F);
    int reached = cell + static_cast<int>(whole);
    reached += reached < 0 ? wrap : reached >= wrap ? -wrap : 0;
    cell = smaller(larger(reached, 0), axis.cells - 1);
    return x - whole + static_cast<Real>(reached - cell);
  }

  /// If the blend is `Careful`, an invalid sample that has no weight does no harm.
  template <bool Careful>
  EDDYLINE_HD static Real between(Real a, Real b, Real share) {
    return Careful && share == 0 ? a : Careful && share == 1 ? b : multiplyAdd(share, b - a, a);
  }

  template <bool Careful>
  EDDYLINE_HD Rates<Real> inCell(const Rates<Real>* first, const Places& places, int lane) const {
    // Two samples in a row: a GPU loads each at once, and a CPU both where it needs them.
    const auto pairAt = [&](std::int64_t way) {
      if constexpr (Lanes == 1) {
        const Rates<Real> low = first[way], high = first[way + 1];
        return Values<Real, 8>{{low[0], low[1], low[2], 0, high[0], high[1], high[2], 0}};
      } else {
        return reinterpret_cast<const Real*>(first + way);
      }
    };
    const std::int64_t y = space.axes[1].stride, z = Axes == 2 ? 0 : space.axes[2].stride;
    const auto a = pairAt(0), b = pairAt(y), c = pairAt(z), d = pairAt(y + z);
    const Real alongY = places.shares[1][lane], alongZ = places.shares[Axes - 1][lane];
    Real row[8];
    EDDYLINE_SIMD
    for (int i = 0; i < 8; ++i) {
      const Real low = between<Careful>(a[i], b[i], alongY);
      row[i] =
          Axes == 2 ? low : between<Careful>(low, between<Careful>(c[i], d[i], alongY), alongZ);
    }
    Rates<Real> rates;
    EDDYLINE_SIMD
    for (int i = 0; i < 4; ++i)
      rates[i] = between<Careful>(row[i], row[i + 4], places.shares[0][lane]);
    return rates;
  }

  /// Interpolates the rates of one step at the places.
  EDDYLINE_HD void interpolate(const Rates<Real>* samples, const Places& places,
                               const int (&states)[Lanes], Real (&rates)[Axes][Lanes]) const {
    if constexpr (HasLevels) {
      Vector<double> position{};
      forAll([&](int a, int) { position[a] = places.cells[a][0] + double{places.shares[a][0]}; });
      const Vector<Real> found = levels.ratesAt(samples, position);
      forAll([&](int a, int) { rates[a][0] = found[a]; });
    } else {
      inDenseArray(samples, places, states, rates);
    }
  }

  EDDYLINE_HD void inDenseArray(const Rates<Real>* samples, const Places& places,
                                const int (&states)[Lanes], Real (&rates)[Axes][Lanes]) const {
    std::int64_t corners[Lanes];
    EDDYLINE_SIMD
    for (int lane = 0; lane < Lanes; ++lane)
      corners[lane] = places.cells[0][lane] + places.cells[1][lane] * space.axes[1].stride +
                      (Axes == 2 ? 0 : places.cells[Axes - 1][lane] * space.axes[2].stride);
    Rates<Real> found[Lanes];
    for (int lane = 0; lane < Lanes; ++lane)
      found[lane] = inCell<false>(samples + corners[lane], places, lane);
    int doubtful = 0;
    for (int lane = 0; lane < Lanes; ++lane) {
      EDDYLINE_UNROLL
      for (int a = 0; a < Axes; ++a)
        rates[a][lane] = found[lane][a];
      doubtful |= !isFinite(found[lane][0]) & (states[lane] == Particle::moving);
    }
    for (int lane = 0; lane < Lanes && doubtful != 0; ++lane) {
      const Rates<Real> again = inCell<true>(samples + corners[lane], places, lane);
      EDDYLINE_UNROLL
      for (int a = 0; a < Axes; ++a)
        rates[a][lane] = isFinite(found[lane][0]) ? found[lane][a] : again[a];
    }
  }

  /// Calls `work(axis, lane)`.
  template <class F>
  EDDYLINE_HD static void forAll(F work) {
    EDDYLINE_UNROLL
    for (int a = 0; a < Axes; ++a) {
      EDDYLINE_SIMD
      for (int lane = 0; lane < Lanes; ++lane)
        work(a, lane);
    }
  }

  /// Sums the four rates of a substep, with the weights 1, 2, 2 and 1. `home` gets its start.
  EDDYLINE_HD void sumRates(int substep, const double (&at)[Axes][Lanes],
                            const int (&states)[Lanes], Places& home,
                            Real (&sums)[Axes][Lanes]) const {
    forAll([&](int a, int lane) {
      home.shares[a][lane] = locate(space.axes[a], at[a][lane], home.cells[a][lane]);
      sums[a][lane] = 0;
    });
    Real rates[Axes][Lanes] = {};
    for (int stage = 0; stage < 4; ++stage) {
      const Real ahead = stage == 0 ? 0 : stage == 3 ? 1 : Real{0.5};
      const Real time = ahead * static_cast<Real>(leg.dt), weight = stage % 3 == 0 ? 1 : 2;
      Places places = home;
      if (stage > 0)
        forAll([&](int a, int lane) {
          const Real way = rates[a][lane] * time;
          places.shares[a][lane] =
              Stretched ? locate(space.axes[a], at[a][lane] + way, places.cells[a][lane])
                        : go(space.axes[a], home.shares[a][lane], way, places.cells[a][lane]);
        });
      Real factors[Lanes];
      for (int lane = 0; lane < Lanes && space.eastAxis >= 0; ++lane) {
        double north = 0; // Unused if north is the plane's flat axis.
        EDDYLINE_UNROLL
        for (int a = 0; a < Axes; ++a)
          north = a == space.northAxis ? at[a][lane] + rates[a][lane] * time : north;
        factors[lane] = static_cast<Real>(
            space.eastFactor(space.northAxis < Axes ? north : space.axes[2].start));
      }

      interpolate(later, places, states, rates);
      if (earlier != nullptr) {
        Real before[Axes][Lanes];
        interpolate(earlier, places, states, before);
        const auto blend = static_cast<Real>(leg.from + (substep + double{ahead}) * leg.each);
        forAll([&](int a, int lane) {
          rates[a][lane] = between<false>(before[a][lane], rates[a][lane], blend);
        });
      }
      if (space.eastAxis >= 0)
        forAll([&](int a, int lane) { rates[a][lane] *= a == space.eastAxis ? factors[lane] : 1; });
      forAll([&](int a, int lane) {
        sums[a][lane] = multiplyAdd(weight, rates[a][lane], sums[a][lane]);
      });
    }
  }

  /// A way that leaves the domain ends on its face, and one that met an invalid sample is not
  /// taken. Returns whether any particle goes on.
  EDDYLINE_HD bool move(const Real (&sums)[Axes][Lanes], double (&at)[Axes][Lanes],
                        int (&states)[Lanes]) const {
    double ways[Axes][Lanes];
    int ends[Lanes] = {}, any = 0, moves = 0;
    forAll([&](int a, int lane) {
      const AxisView& axis = space.axes[a];
      const bool isMoving = states[lane] == Particle::moving;
      ways[a][lane] = isMoving ? sums[a][lane] * (leg.dt * (1.0 / 6)) : 0;
      const double to = at[a][lane] + ways[a][lane];
      ends[lane] |= isMoving & !((to > axis.low - axis.slack) & (to < axis.high + axis.slack));
    });
    for (int lane = 0; lane < Lanes; ++lane)
      any |= ends[lane];
    for (int lane = 0; lane < Lanes && any != 0; ++lane) {
      double share = 1;
      EDDYLINE_UNROLL
      for (int a = 0; a < Axes; ++a) {
        const AxisView& axis = space.axes[a];
        const double to = at[a][lane] + ways[a][lane];
        if (!isFinite(to))
          share = 0;
        else if (to < axis.low - axis.slack || to > axis.high + axis.slack)
          share = smaller(share,
                          ((to < axis.low ? axis.low : axis.high) - at[a][lane]) / ways[a][lane]);
      }
      EDDYLINE_UNROLL
      for (int a = 0; a < Axes; ++a)
        ways[a][lane] = share > 0 ? share * ways[a][lane] : 0;
      states[lane] = ends[lane] != 0 ? Particle::stopped : states[lane];
    }
    forAll([&](int a, int lane) { at[a][lane] += ways[a][lane]; });
    for (int lane = 0; lane < Lanes; ++lane)
      moves |= states[lane] == Particle::moving;
    return moves != 0;
  }

  EDDYLINE_HD void trace(std::int64_t first) const {
    double at[Axes][Lanes];
    int states[Lanes];
    forAll([&](int a, int lane) {
      const Particle& particle = particles[smaller(first + lane, count - 1)];
      at[a][lane] = particle.at[a];
      states[lane] = particle.state;
    });
    Places home{};
    for (int substep = 0; substep < leg.substeps; ++substep) {
      Real sums[Axes][Lanes];
      sumRates(substep, at, states, home, sums);
      if (!move(sums, at, states))
        break;
    }
    for (int lane = 0; lane < Lanes && first + lane < count; ++lane) {
      EDDYLINE_UNROLL
      for (int a = 0; a < Axes; ++a)
        particles[first + lane].at[a] = at[a][lane];
      particles[first + lane].state = static_cast<Particle::State>(states[lane]);
    }
  }

  EDDYLINE_HD void operator()(std::int64_t item) const {
#ifdef __CUDACC__
    trace(item * Lanes);
#else
    vectorised([&] { Advect(*this).trace(item * Lanes); }); // A copy cannot be aliased.
#endif
  }
};

} // namespace eddyline::ftle
