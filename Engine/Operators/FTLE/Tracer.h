// Particles in the velocity of one lattice or tower, in the memory of a context.
//
// Positions are the lattice's coordinates, which for an image are its indices, along the axes of
// the grid. They are doubles, and run on across periodic faces. A particle may go anywhere, so a
// step's velocity is one dense array of the rates at which those coordinates change. Levels lie
// in that array one after another, each with only its own samples and the layer around them.
#pragma once

#include "Run/Run.h"

namespace eddyline::ftle {

struct Axis {
  int first, size;  ///< The distinct samples: in grid indices, or within Seeds the lattice's.
  double period;    ///< The length of a period, or 0.
  double low, high; ///< A particle stops here.
  double slack;     ///< How far rounding may take a particle beyond those ends.
  /// The samples' coordinates, and on a periodic axis that of the first sample's image.
  std::vector<double> coordinates;

  /// Where particles start, and the sample that each is nearest to.
  std::vector<double> seeds;
  std::vector<int> nearest;
};

/// Where one of several levels lies. Its indices are the grid's.
struct LevelPlace {
  Vector<double> scale,
      offset;     ///< Take a position, from the space's first sample, to those indices.
  Extent3 bounds; ///< The box around all levels.
  Index3 period;
  std::int64_t first; ///< Where the level's samples start in the array of a step.
};

struct Level : LevelPlace {
  SampleSet own;
  SampleSet held; ///< Numbered: the level's own samples, and the layer around them.
};

struct Space {
  std::array<Axis, 3> axes;
  Index3 order; ///< The lattice's axis for each grid axis. Particles are numbered in its order.
  bool planar, stretched;
  Tensor<double> toRates; ///< Times the components of a velocity.
  Tensor<double> basis;   ///< As a lattice's.
  /// The axes of a sphere, or else -1. The eastward rate is over the cosine of the latitude.
  int eastAxis, northAxis;
  double latitude, latitudeRate; ///< At coordinate 0, and for each unit, in radians.
  /// If there are several levels, the finest first. The axes are then those of the coarsest.
  std::vector<Level> levels = {};

  /// The dense array's box. A periodic or flat axis repeats its first sample after the last.
  Extent3 held() const {
    return Extent3::ofSize(Index3::generate([&](int axis) {
      return std::max(static_cast<int>(axes[axis].coordinates.size()), axis == 2 && planar ? 1 : 2);
    }));
  }
  std::int64_t samples() const {
    return levels.empty() ? held().count() : levels.back().first + levels.back().held.count();
  }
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
  /// The bytes of a sample of one step.
  static std::size_t sampleBytes(bool isDouble) { return isDouble ? 32 : 16; }
  static constexpr std::size_t particleBytes = 32 + 25; ///< A Particle, and its output.

  virtual ~Tracer() = default;

  /// Makes the later step the earlier, and begins a new one without valid samples.
  virtual void beginStep() = 0;
  /// Gives the later step the samples that a pass owns, whose operator has written the velocity.
  virtual void addPass(const SinkPass& pass) = 0;
  /// Collective. Gives the later step the samples of the other ranks.
  virtual void complete(Run& run) = 0;
  /// The highest speed of the later step, in samples.
  virtual double highestSpeed() const = 0;

  /// Seeds [first, end) of all ranks' particles. One whose nearest sample is invalid never starts.
  virtual void seed(std::int64_t first, std::int64_t end) = 0;
  /// Moves [first, end), counted from this rank's first. With one step held, the flow is frozen.
  virtual void advect(Leg leg, std::int64_t first, std::int64_t end) = 0;
  /// Writes each displacement, NaN if it never started, and a byte: 1 unless it is still moving.
  virtual void finish(ScalarType type, std::byte* displacements, std::byte* stopped) = 0;
};

/// `space` must outlive the tracer.
template <class Context>
std::unique_ptr<Tracer> makeTracer(const Context& context, const Space& space, bool isDouble);

} // namespace eddyline::ftle
