// Fourth-order Runge-Kutta, in a velocity that is linear between samples and between two steps.
#pragma once

#include "Operators/Ftle/Tracer.h"
#include "Platform/Vectorised.h"

namespace eddyline::ftle {

/// One load gets a sample. All are NaN if it is invalid, and the last is not used.
template <class Real>
struct alignas(16) Rates : Values<Real, 4> {};

struct alignas(16) Particle {
  enum State { moving, stopped, unborn };
  Vector<double> at;
  State state;
};

/// An Axis, for a kernel.
struct AxisView {
  int size, cells;
  std::int64_t stride;
  double start, period, inversePeriod, low, high, slack;
  const double *coordinates, *seeds;
  const int* nearest;
};

struct SpaceView {
  AxisView axes[3];
  Index3 order;
  Extent3 seeds;
  int eastAxis, northAxis;
  double latitude, latitudeStep;

  /// Along the grid's axes.
  EDDYLINE_HD Index3 seedOf(std::int64_t particle) const {
    const Index3 at = seeds.point(particle);
    return {{at[order[0]], at[order[1]], at[order[2]]}};
  }
  EDDYLINE_HD Vector<double> startOf(Index3 seed) const {
    return {{axes[0].seeds[seed[0]], axes[1].seeds[seed[1]], axes[2].seeds[seed[2]]}};
  }

  EDDYLINE_HD Vector<double> withMetric(Vector<double> rates, const Vector<double>& at) const {
    if (eastAxis < 0)
      return rates;
    const double north = northAxis == 0 ? at[0] : northAxis == 1 ? at[1] : at[2];
    const double factor = 1 / std::cos(latitude + latitudeStep * north);
    EDDYLINE_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      rates[axis] *= axis == eastAxis ? factor : 1;
    return rates;
  }
};

/// An item is a particle; on a CPU a few, whose steps it can then overlap.
template <class Real, int Axes, int Lanes>
struct Advect {
  SpaceView space;
  bool stretched;
  const Rates<Real>*earlier, *later; ///< The first is null if only one step is held.
  Leg leg;
  Particle* particles;
  std::int64_t count;

  EDDYLINE_HD static Rates<Real> between(const Rates<Real>& a, const Rates<Real>& b, Real share) {
    Rates<Real> mixed;
    EDDYLINE_SIMD
    for (int c = 0; c < 4; ++c)
      mixed[c] = multiplyAdd(share, b[c] - a[c], a[c]);
    return mixed;
  }

  /// Beyond the outer samples, their cells go on. On a stretched lattice, `cell` is where to start
  /// looking.
  EDDYLINE_HD Vector<double> ratesAt(const Vector<double>& at, Real blend, Index3& cell) const {
    Real shares[3] = {};
    std::int64_t corner = 0, next[3] = {};
    EDDYLINE_UNROLL
    for (int a = 0; a < Axes; ++a) {
      const AxisView& axis = space.axes[a];
      double x = at[a] - axis.start;
      if (axis.period > 0)
        x -= axis.period * std::floor(x * axis.inversePeriod);
      int i = cell[a];
      if (stretched && axis.size > 1) {
        while (i > 0 && x < axis.coordinates[i])
          --i;
        while (i < axis.cells - 1 && x >= axis.coordinates[i + 1])
          ++i;
        cell[a] = i;
        shares[a] = static_cast<Real>(x - axis.coordinates[i]) /
                    static_cast<Real>(axis.coordinates[i + 1] - axis.coordinates[i]);
      } else {
        i = static_cast<int>(x > 0 ? smaller<double>(x, axis.cells - 1) : 0);
        shares[a] = static_cast<Real>(x - i);
      }
      corner += i * axis.stride;
      next[a] = i + 1 < axis.size ? axis.stride : -i * axis.stride;
    }

    const auto interpolated = [&](const Rates<Real>* first) {
      const auto inPlane = [&](const Rates<Real>* low) {
        return between(between(low[0], low[next[0]], shares[0]),
                       between(low[next[1]], low[next[1] + next[0]], shares[0]), shares[1]);
      };
      return Axes == 2 ? inPlane(first)
                       : between(inPlane(first), inPlane(first + next[2]), shares[2]);
    };
    Rates<Real> rates = interpolated(later + corner);
    if (earlier != nullptr)
      rates = between(interpolated(earlier + corner), rates, blend);
    return space.withMetric({{rates[0], rates[1], rates[2]}}, at);
  }

  /// A way that leaves the domain ends on its face, and one that met an invalid sample is not
  /// taken.
  EDDYLINE_HD void move(Particle& particle, const Vector<double>& way) const {
    if (particle.state != Particle::moving)
      return;
    if (!isFinite(way[0] + way[1] + way[2])) {
      particle.state = Particle::stopped;
      return;
    }
    double share = 1;
    EDDYLINE_UNROLL
    for (int a = 0; a < Axes; ++a) {
      const AxisView& axis = space.axes[a];
      if (const double to = particle.at[a] + way[a];
          to < axis.low - axis.slack || to > axis.high + axis.slack) {
        particle.state = Particle::stopped;
        share = smaller(
            share, larger(((to < axis.low ? axis.low : axis.high) - particle.at[a]) / way[a], 0.0));
      }
    }
    particle.at = particle.at + way * share;
  }

  EDDYLINE_HD void trace(std::int64_t first) const {
    Particle own[Lanes];
    Index3 cells[Lanes] = {};
    for (int lane = 0; lane < Lanes; ++lane)
      own[lane] = particles[smaller(first + lane, count - 1)];
    for (int step = 0; step < leg.steps; ++step) {
      bool anyMoves = false;
      for (int lane = 0; lane < Lanes; ++lane)
        anyMoves = anyMoves || own[lane].state == Particle::moving;
      if (!anyMoves)
        break;
      Vector<double> rates[Lanes] = {}, sums[Lanes] = {};
      for (int stage = 0; stage < 4; ++stage) {
        const double ahead = stage == 0 ? 0 : stage == 3 ? 1 : 0.5, weight = ahead == 0.5 ? 2 : 1;
        const auto blend = static_cast<Real>(leg.from + (step + ahead) * leg.each);
        for (int lane = 0; lane < Lanes; ++lane) {
          rates[lane] =
              ratesAt(own[lane].at + rates[lane] * (ahead * leg.step), blend, cells[lane]);
          sums[lane] = sums[lane] + rates[lane] * weight;
        }
      }
      for (int lane = 0; lane < Lanes; ++lane)
        move(own[lane], sums[lane] * (leg.step * (1.0 / 6)));
    }
    for (int lane = 0; lane < Lanes && first + lane < count; ++lane)
      particles[first + lane] = own[lane];
  }

  EDDYLINE_HD void operator()(std::int64_t item) const {
#ifdef __CUDACC__
    trace(item * Lanes);
#else
    vectorised([&] { trace(item * Lanes); });
#endif
  }
};

} // namespace eddyline::ftle
