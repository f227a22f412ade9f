// Particles in the velocity of one lattice, in the memory of a context.
//
// Positions are the lattice's coordinates, which for an image are its indices, along the axes of
// the grid. They are doubles, and run on across periodic faces. A particle may go anywhere, so a
// step's velocity is one dense array of the rates at which those coordinates change.
#pragma once

#include "Run/Run.h"

namespace eddyline::ftle {

struct Axis {
  int first, size;  ///< Of the samples, in the grid's indices and without a repeated last one.
  double period;    ///< Its length, or 0.
  double low, high; ///< A particle stops here.
  double slack;     ///< How far beyond it may drift by rounding.
  /// Of the samples, and if it is periodic of the first one's image.
  std::vector<double> coordinates;

  /// Where particles start, and the sample that each is nearest to.
  std::vector<double> seeds;
  std::vector<int> nearest;
};

struct Space {
  std::array<Axis, 3> axes;
  Index3 order; ///< The lattice's axis for each. Particles are numbered along those.
  bool planar, stretched;
  Tensor<double> toRates; ///< Times the components of a velocity.
  Tensor<double> basis;   ///< As a lattice's.
  /// On a sphere, the rate along this axis is over the cosine of the latitude. Else it is -1.
  int eastAxis, northAxis;
  double latitude, latitudeRate; ///< At coordinate 0, and for each unit, in radians.

  /// Of the dense array. The first sample of a periodic or single one comes again after the last.
  Extent3 held() const {
    return Extent3::ofSize(Index3::generate([&](int axis) {
      return std::max(static_cast<int>(axes[axis].coordinates.size()), axis == 2 && planar ? 1 : 2);
    }));
  }
  std::int64_t samples() const { return held().count(); }
  Index3 seedCounts() const {
    Index3 counts{};
    for (int axis = 0; axis < 3; ++axis)
      counts[order[axis]] = static_cast<int>(axes[axis].seeds.size());
    return counts;
  }
};

/// Part of the way between the two steps that are held.
struct Leg {
  double dt; ///< The duration of a substep of Runge-Kutta. It is negative backward in time.
  int substeps;
  double from, each; ///< The share of the later step in the velocity, and its growth in a substep.
};

class Tracer {
public:
  /// Bytes of a sample of one step, and of a particle.
  static std::size_t sampleBytes(bool isDouble) { return isDouble ? 32 : 16; }
  static constexpr std::size_t particleBytes = 32 + 25;

  virtual ~Tracer() = default;

  /// Makes the later step the earlier, and begins a new one without valid samples.
  virtual void nextStep() = 0;
  /// Gives the later step the samples that a pass owns, whose operator has written the velocity.
  virtual void addPass(const SinkPass& pass) = 0;
  /// Collective. Gives the later step the samples of the other ranks.
  virtual void complete(Run& run) = 0;
  /// The highest speed of the later step, in samples.
  virtual double highestSpeed() const = 0;

  /// The particles from `first` up to `last`. Those nearest to an invalid sample never start.
  virtual void seed(std::int64_t first, std::int64_t last) = 0;
  /// Of this rank's particles. With one step held, the velocity is that.
  virtual void advect(Leg leg, std::int64_t first, std::int64_t last) = 0;
  /// Writes three numbers of that type, which are NaN if it never started, and a byte for each.
  virtual void finish(ScalarType type, std::byte* displacements, std::byte* stopped) = 0;
};

/// `space` must outlive it.
template <class Context>
std::unique_ptr<Tracer> makeTracer(const Context& context, const Space& space, bool isDouble);

} // namespace eddyline::ftle
