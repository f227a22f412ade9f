// What the kernels know of the lattice, its velocity and the particles.
#pragma once

#include "Operators/FTLE/Tracer.h"

namespace eddyline::ftle {

/// A sample's three rates, padded so that one load gets them. An invalid sample's are all NaN.
template <class Real>
struct alignas(16) Rates : Values<Real, 4> {};

struct alignas(16) Particle {
  enum State { moving, stopped, unborn };
  Vector<double> at;
  State state;
};

/// An Axis, for a kernel.
struct AxisView {
  int size, cells; ///< The dense array has one more sample than cells.
  std::int64_t stride;
  double start, period, inversePeriod, low, high, slack;
  const double *coordinates, *seeds; ///< The coordinates count from `start`; the seeds do not.
  const int* nearest;
};

struct SpaceView {
  AxisView axes[3];
  Index3 order;
  Extent3 seeds;
  int eastAxis, northAxis;
  double latitude, latitudeRate;

  /// Along the grid's axes.
  EDDYLINE_HD Index3 seedOf(std::int64_t particle) const {
    const Index3 at = seeds.point(particle);
    return {{at[order[0]], at[order[1]], at[order[2]]}};
  }
  EDDYLINE_HD Vector<double> startOf(Index3 seed) const {
    return {{axes[0].seeds[seed[0]], axes[1].seeds[seed[1]], axes[2].seeds[seed[2]]}};
  }

  /// What the rate along `eastAxis` is multiplied by, at that coordinate along `northAxis`.
  EDDYLINE_HD double eastFactor(double north) const {
    return 1 / std::cos(latitude + latitudeRate * north);
  }
  EDDYLINE_HD double speedOf(Vector<double> rates, double north) const {
    for (int a = 0; a < 3; ++a)
      rates[a] *= a == eastAxis ? eastFactor(north) : 1;
    return norm(rates);
  }
};

} // namespace eddyline::ftle
