// Both restriction and prolongation are exact for quadratic fields, so that a difference across a
// border is still of second order. Where a level is under three samples wide they are linear. Where
// even that is not possible the sample is left out, and stencils stop before it.
#include "Plan/Borders/Interpolation.h"
#include "Run/ThisContext.h"

#ifndef __CUDACC__
#include "Platform/Vectorised.h"
#endif

namespace eddyline {
namespace border {

/// Where a level's samples lie along one axis, in a unit that it shares with the next level.
struct Axis {
  const double* table; ///< For a stretched level, the coordinates by index; else null.
  double start, step;

  EDDYLINE_HD double operator()(int index) const {
    return table != nullptr ? table[index] : start + index * step;
  }
};

/// One level's part of the pool.
template <class Real>
struct Level {
  SampleSetView samples;
  Cycle cycle;
  Axis axes[3];
  Real* values;
  std::uint8_t* states;
  int components;

  /// The tuple of a sample that has a value, and else null.
  EDDYLINE_HD const Real* find(SampleFinder& numberOf, Index3 at) const {
    const int number = numberOf(cycle.wrap(at));
    return number >= 0 && (states[number] & invalidState) == 0
               ? values + std::int64_t{number} * components
               : nullptr;
  }
};

/// Copies a sample of the caller's into the pool, from the best of its copies.
template <class Real>
struct Gather {
  Level<Real> level;
  const int *firstSource, *sourcesOfTiles;
  const Segment* segments;
  int ofFirstInput;

  EDDYLINE_HD void operator()(int tile, Index3 at, int number) const {
    Real* const tuple = level.values + std::int64_t{number} * level.components;
    int best = absentState;
    for (int i = firstSource[tile]; i < firstSource[tile + 1]; ++i) {
      const Segment& segment = segments[sourcesOfTiles[i]];
      Index3 place = at;
      int state = segment.box.contains(at) ? segment.locate(place) & absentState : absentState;
      if (state >= best)
        continue;
      const auto valueOf = [&](int c) {
        const ComponentSource& source = segment.components[c];
        return withScalar(source.type, [&](auto zero) {
          return static_cast<Real>(
              *reinterpret_cast<const decltype(zero)*>(source.data + source.offsets(place)));
        });
      };
      bool isOrdinary = true;
      for (int c = 0; c < ofFirstInput; ++c) {
        state |= isFinite(valueOf(c)) ? 0 : invalidState;
        isOrdinary = isOrdinary && missing::isOrdinary(valueOf(c));
      }
      if (!isOrdinary && missing::isMarked(ofFirstInput, valueOf,
                                           [&](int c) { return segment.components[c].group; }))
        state |= invalidState;
      for (int c = 0; c < level.components && state < best; ++c)
        if (tuple[c] = valueOf(c); c >= ofFirstInput && missing::marksAnything(tuple[c]))
          tuple[c] = NAN; // Mixed with other values, a density's fill value would look like data.
      best = smaller(best, state);
    }
    level.states[number] = static_cast<std::uint8_t>(best);
  }
};

/// Interpolates between the finer samples around a coarse one, and corrects that by their
/// curvature.
template <class Real>
struct Restrict {
  Level<Real> coarse, fine;
  Nesting nesting;
  bool cells;

  EDDYLINE_HD void operator()(int /*tile*/, Index3 at, int /*number*/) const {
    // The sample lies at `lower`, or along the axes of `between` that share of the way to the next.
    Index3 lower = nesting.children(Extent3::at(at)).lo;
    unsigned between = 0;
    Real share[3], bend[3][2][2];
    EDDYLINE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Axis& x = fine.axes[axis];
      const double here = coarse.axes[axis](at[axis]);
      int& i = lower[axis];
      i += cells ? (nesting.ratio[axis] - 1) / 2 : 0;
      if (std::abs(here - x(i)) > 1e-6 * (x(i + 1) - x(i))) {
        between |= 1U << axis;
        i -= here < x(i) ? 1 : 0;
      }
      const double low = x(i), high = x(i + 1), product = (here - low) * (here - high);
      share[axis] = static_cast<Real>((here - low) / (high - low));
      // The parabola through a third sample adds the weights of its two differences to the line.
      for (int side = 0; side < 2; ++side) {
        const double outer = x(i - 1 + 3 * side), inner = side == 0 ? low : high;
        const double scale = product / (outer - (side == 0 ? high : low));
        bend[axis][side][0] = static_cast<Real>(scale / (outer - inner));
        bend[axis][side][1] = static_cast<Real>(-scale / (high - low));
      }
    }

    SampleFinder numberOf(fine.samples);
    const Real *inner[8], *outer[3][8];
    int outers[3] = {};
    EDDYLINE_UNROLL
    for (unsigned corner = 0; corner < 8; ++corner) {
      const Index3 by = Index3::generate([&](int axis) { return int(corner >> axis & 1); });
      const bool isUsed = (corner & ~between) == 0;
      inner[corner] = isUsed ? fine.find(numberOf, lower + by) : nullptr;
      if (isUsed && inner[corner] == nullptr)
        return;
      EDDYLINE_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        outer[axis][corner] =
            isUsed && (between >> axis & 1) != 0
                ? fine.find(numberOf, lower + by + Index3::along(axis, 2 * by[axis] - 1))
                : nullptr;
        outers[axis] += outer[axis][corner] != nullptr ? 1 : 0;
      }
    }

    const int number = SampleFinder(coarse.samples)(at);
    for (int c = 0; c < coarse.components; ++c) {
      Real change = 0;
      EDDYLINE_UNROLL
      for (unsigned corner = 0; corner < 8; ++corner) {
        if (inner[corner] == nullptr)
          continue;
        Real weight = 1;
        EDDYLINE_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
          const unsigned bit = 1U << axis, side = corner >> axis & 1;
          weight *= (between & bit) == 0 ? 1 : side != 0 ? share[axis] : 1 - share[axis];
          if (outer[axis][corner] != nullptr)
            change += (bend[axis][side][0] * (outer[axis][corner][c] - inner[corner][c]) +
                       bend[axis][side][1] * (inner[corner | bit][c] - inner[corner & ~bit][c])) /
                      static_cast<Real>(outers[axis]);
        }
        change += weight * (inner[corner][c] - inner[0][c]);
      }
      coarse.values[std::int64_t{number} * coarse.components + c] = inner[0][c] + change;
    }
    coarse.states[number] = borrowedState;
  }
};

/// Gives a coarse sample's children the values of the quadratic through it and its neighbours.
template <class Real>
struct Prolong {
  Level<Real> coarse, fine;
  Nesting nesting;
  bool cells;
  ListingView prolonged;
  int firstOfFine; ///< Where the fine level starts in the pool.

  /// A sample that has a value, and its distance from the parent. Without one, `tuple` is null.
  struct Neighbour {
    const Real* tuple;
    Real distance;
  };

  EDDYLINE_HD void operator()(int /*tile*/, Index3 at, int /*number*/) const {
    SampleFinder numberOf(coarse.samples);
    const Real* const centre = coarse.find(numberOf, at);
    if (centre == nullptr)
      return;
    Neighbour beside[3][2], line[3][2]; // `line` has the nearest two, if need be on one side.
    const Real* diagonal[3][4];
    EDDYLINE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const auto neighbour = [&](int steps) {
        return Neighbour{
            coarse.find(numberOf, at + Index3::along(axis, steps)),
            static_cast<Real>(coarse.axes[axis](at[axis] + steps) - coarse.axes[axis](at[axis]))};
      };
      const Neighbour below = beside[axis][0] = neighbour(-1),
                      above = beside[axis][1] = neighbour(1);
      line[axis][0] = above.tuple != nullptr ? above : below;
      line[axis][1] = above.tuple == nullptr   ? neighbour(-2)
                      : below.tuple == nullptr ? neighbour(2)
                                               : below;
    }
    EDDYLINE_UNROLL
    for (int i = 0; i < 12; ++i) {
      const int a = i / 4, b = (a + 1) % 3, sideA = i & 1, sideB = i >> 1 & 1;
      diagonal[a][i % 4] = beside[a][sideA].tuple != nullptr && beside[b][sideB].tuple != nullptr
                               ? coarse.find(numberOf, at + Index3::along(a, 2 * sideA - 1) +
                                                           Index3::along(b, 2 * sideB - 1))
                               : nullptr;
    }

    const Extent3 children = nesting.children(Extent3::at(at));
    TupleFinder placeOf(prolonged);
    for (int first = 0; first < coarse.components; first += 3) {
      // For up to three components, the coefficients of x, of x squared, and of x times the next
      // axis.
      Real slope[3][3] = {}, curve[3][3] = {}, twist[3][3] = {};
      const int count = smaller(coarse.components - first, 3);
      EDDYLINE_UNROLL
      for (int i = 0; i < 9; ++i)
        if (const int a = i / 3, k = i % 3; k < count && line[a][0].tuple != nullptr)
          fit(centre, line[a], beside[a], beside[(a + 1) % 3], diagonal[a], first + k, slope[a][k],
              curve[a][k], twist[a][k]);

      for (Index3 child = children.lo; child[2] < children.hi[2]; ++child[2])
        for (child[1] = children.lo[1]; child[1] < children.hi[1]; ++child[1])
          for (child[0] = children.lo[0]; child[0] < children.hi[0]; ++child[0]) {
            const std::int64_t number = placeOf(child).tuple - firstOfFine;
            Real way[3];
            bool isKnown = number >= 0;
            EDDYLINE_UNROLL
            for (int a = 0; a < 3; ++a) {
              way[a] = static_cast<Real>(fine.axes[a](child[a]) - coarse.axes[a](at[a]));
              // A cell reaches beyond its centre, but there is nothing beyond the last point.
              const Real* const support = cells ? line[a][0].tuple : beside[a][1].tuple;
              isKnown = isKnown && (support != nullptr ||
                                    std::abs(way[a]) <= Real(1e-6) * beside[a][1].distance);
            }
            EDDYLINE_UNROLL
            for (int k = 0; k < 3; ++k)
              if (isKnown && k < count) {
                Real change = 0;
                EDDYLINE_UNROLL
                for (int a = 0; a < 3; ++a)
                  change += way[a] *
                            (slope[a][k] + way[a] * curve[a][k] + way[(a + 1) % 3] * twist[a][k]);
                fine.values[number * fine.components + first + k] = centre[first + k] + change;
              }
            if (isKnown)
              fine.states[number] = borrowedState;
          }
    }
  }

  /// The coefficients of component `c` along one axis. `across` are the neighbours along the next.
  EDDYLINE_HD static void fit(const Real* centre, const Neighbour (&line)[2],
                              const Neighbour (&along)[2], const Neighbour (&across)[2],
                              const Real* const (&diagonal)[4], int c, Real& slope, Real& curve,
                              Real& twist) {
    const auto chord = [&](const Neighbour& to) { return (to.tuple[c] - centre[c]) / to.distance; };
    slope = chord(line[0]);
    if (line[1].tuple != nullptr) {
      curve = (chord(line[1]) - slope) / (line[1].distance - line[0].distance);
      slope -= curve * line[0].distance;
    }
    int quadrants = 0;
    EDDYLINE_UNROLL
    for (int i = 0; i < 4; ++i)
      if (const Neighbour& a = along[i & 1], &b = across[i >> 1]; diagonal[i] != nullptr) {
        twist += (diagonal[i][c] - a.tuple[c] - (b.tuple[c] - centre[c])) / a.distance / b.distance;
        ++quadrants;
      }
    twist /= static_cast<Real>(larger(quadrants, 1));
  }
};

/// Calls `work(tile, sample, number)` for each sample of a set.
template <class F>
struct EachSample {
  SampleSetView set;
  F work;

#ifdef __CUDACC__
  static constexpr int itemsOfTile = TileShape::size;

  __device__ void operator()(std::int64_t item) const {
    const int tile = item / itemsOfTile, offset = item % itemsOfTile;
    if (const int number = set.tiles[tile].numberOf(offset); number >= 0)
      work(tile, TileShape::sampleAt(set.tiles[tile].key, offset), number);
  }
#else
  static constexpr int itemsOfTile = 1;

  void operator()(std::int64_t tile) const {
    vectorised([&] { // For its instruction that counts bits.
      set.tiles[tile].forEach(
          [&](Index3 at, int number) { work(static_cast<int>(tile), at, number); });
    });
  }
#endif
};

template <class Real, class Context>
class Interpolator {
public:
  Interpolator(const Context& context, const Borders& borders, const BorderMemory& memory)
      : context_(context), borders_(borders), plan_(*borders.plan), memory_(memory) {}

  void run() {
    const std::size_t count = plan_.levels.size();
    for (std::size_t number = 0; number < count; ++number) {
      const BorderPlan::Level& level = plan_.levels[number];
      const Buffer<int> firstSource = context_.upload(level.firstSource);
      const Buffer<int> sources = context_.upload(level.sourcesOfTiles);
      forEach(level.pool, Gather<Real>{levelOf(number), firstSource.data(), sources.data(),
                                       memory_.sources, borders_.sources[0].components()});
    }
    for (std::size_t fine = count - 1; fine > 0; --fine) {
      const auto [lower, upper] = pairOf(fine);
      forEach(plan_.levels[fine - 1].restricted,
              Restrict<Real>{lower, upper, tower().levels[fine].toCoarser, tower().cells});
    }
    for (std::size_t fine = 1; fine < count; ++fine) {
      const auto [lower, upper] = pairOf(fine);
      forEach(plan_.levels[fine - 1].parents,
              Prolong<Real>{lower, upper, tower().levels[fine].toCoarser, tower().cells,
                            memory_.viewOf(plan_.levels[fine].prolonged),
                            plan_.levels[fine].first});
    }
  }

private:
  const Tower& tower() const { return borders_.tower; }

  template <class F>
  void forEach(const Listing& listing, F work) const {
    const SampleSetView set = memory_.viewOf(listing).samples;
    context_.forEach(std::int64_t{set.tileCount} * EachSample<F>::itemsOfTile,
                     EachSample<F>{set, work});
  }

  Level<Real> levelOf(std::size_t number) const {
    const std::int64_t first = plan_.levels[number].first;
    return {memory_.viewOf(plan_.levels[number].pool).samples,
            tower().levels[number].cycle,
            {},
            reinterpret_cast<Real*>(memory_.values) + first * borders_.tuple.components,
            memory_.states + first,
            borders_.tuple.components};
  }

  /// A level and the one before it, with their coordinates.
  std::pair<Level<Real>, Level<Real>> pairOf(std::size_t number) {
    Level<Real> coarse = levelOf(number - 1), fine = levelOf(number);
    const Nesting& nesting = tower().levels[number].toCoarser;
    const Lattice& ofCoarse = borders_.lattices[tower().levels[number - 1].lattice];
    const Lattice& ofFine = borders_.lattices[tower().levels[number].lattice];
    const Extent3 near =
        ofCoarse.stretched ? plan_.levels[number - 1].pool.samples.bounds().grow(2) : Extent3{};
    tables_.clear();
    for (int axis = 0; axis < 3; ++axis) {
      if (ofCoarse.stretched && !ofFine.flat(axis)) {
        coarse.axes[axis].table = tableOf(ofCoarse, axis, near);
        fine.axes[axis].table = tableOf(ofFine, axis, nesting.children(near));
        continue;
      }
      // In fine samples, which makes all of these whole or half numbers.
      const double ratio = nesting.ratio[axis];
      coarse.axes[axis] = {
          nullptr, -nesting.after[axis] * ratio + (tower().cells ? (ratio - 1) / 2 : 0), ratio};
      fine.axes[axis] = {nullptr, static_cast<double>(nesting.before[axis]), 1};
    }
    return {coarse, fine};
  }

  /// Returns where index 0 would be in a table of the coordinates within `box`.
  const double* tableOf(const Lattice& lattice, int axis, const Extent3& box) {
    std::vector<double> coordinates;
    for (int i = box.lo[axis]; i < box.hi[axis]; ++i)
      coordinates.push_back(lattice.coordinate(axis, i));
    return tables_.emplace_back(context_.upload(coordinates)).data() - box.lo[axis];
  }

  const Context& context_;
  const Borders& borders_;
  const BorderPlan& plan_;
  const BorderMemory& memory_;
  std::vector<Buffer<double>> tables_;
};

} // namespace border

template <class Context>
void interpolate(const Context& context, const Borders& borders, const BorderMemory& memory) {
  borders.tuple.type == ScalarType::float64
      ? border::Interpolator<double, Context>(context, borders, memory).run()
      : border::Interpolator<float, Context>(context, borders, memory).run();
}

template void interpolate(const ThisContext&, const Borders&, const BorderMemory&);

} // namespace eddyline
