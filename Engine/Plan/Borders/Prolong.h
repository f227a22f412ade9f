// Gives a coarse sample's children the values of the quadratic through it and its neighbours.
#pragma once

#include "Plan/Borders/PoolLevel.h"

namespace eddyline::border {

template <class Real>
struct Prolong {
  PoolLevel<Real> coarse, fine;
  Nesting nesting;
  bool cells;
  ListingView prolonged;
  int firstOfFine; ///< Where the fine level starts in the pool.

  /// The set in which the kernel looks for the samples that it reads.
  EDDYLINE_HD const SampleSetView& read() const { return coarse.samples; }

  template <class Finder>
  EDDYLINE_HD void operator()(Finder& numberOf, Index3 at) const {
    const Real* const centre = coarse.find(numberOf, at);
    if (centre == nullptr && !coarse.lendsGap(numberOf, at))
      return;
    for (int first = 0; first < coarse.components; first += componentsAtOnce) {
      const Quadratic quadratic = centre != nullptr ? fit(numberOf, at, centre, first)
                                                    : Quadratic{{}, {}, {}, {}, {-1, -1, -1}};
      // With a large ratio, most tiles of the children have none that is wanted.
      const Extent3 children = nesting.children(Extent3::at(at));
      forEachIn(
          {TileShape::keyOf(children.lo),
           TileShape::keyOf(children.hi - Index3::filled(1)) + Index3::filled(1)},
          [&](Index3 key) {
            if (const SampleTile* const tile = prolonged.samples.find(key))
              forEachIn(children.intersect(TileShape::extentOf(key)), [&](Index3 child) {
                if (const int number = tile->numberOf(TileShape::offsetOf(child)); number >= 0)
                  write(quadratic, at, child, prolonged.entry(number).tuple - firstOfFine, first);
              });
          });
    }
  }

private:
  /// For each axis and component, the coefficients of x, of x squared, and of x times the next
  /// axis.
  struct Quadratic {
    Real value[componentsAtOnce];
    Real slope[3][componentsAtOnce], curve[3][componentsAtOnce], twist[3][componentsAtOnce];
    Real reach[3]; ///< How far from the parent the quadratic holds: anywhere, or nowhere.
  };

  /// A sample beside the parent. `tuple` is null if it has no value.
  struct Neighbour {
    const Real* tuple;
    Real distance, inverse;
  };

  template <class F>
  EDDYLINE_HD static void forEachIn(const Extent3& box, F visit) {
    for (Index3 at = box.lo; at[2] < box.hi[2]; ++at[2])
      for (at[1] = box.lo[1]; at[1] < box.hi[1]; ++at[1])
        for (at[0] = box.lo[0]; at[0] < box.hi[0]; ++at[0])
          visit(at);
  }

  template <class Finder>
  EDDYLINE_HD Quadratic fit(Finder& numberOf, Index3 at, const Real* centre, int first) const {
    const int left = coarse.components - first;
    Quadratic q{};
    forComponents(left, [&](int k) { q.value[k] = centre[first + k]; });
    Neighbour beside[3][2];
    EDDYLINE_UNROLL
    for (int a = 0; a < 3; ++a) {
      const auto neighbour = [&](int steps) {
        const auto distance =
            static_cast<Real>(coarse.axes[a](at[a] + steps) - coarse.axes[a](at[a]));
        return Neighbour{coarse.find(numberOf, at + Index3::along(a, steps)), distance,
                         1 / distance};
      };
      const Neighbour below = beside[a][0] = neighbour(-1), above = beside[a][1] = neighbour(1);
      // The nearest two, if need be on one side.
      const Neighbour one = above.tuple != nullptr ? above : below;
      const Neighbour two = above.tuple == nullptr   ? neighbour(-2)
                            : below.tuple == nullptr ? neighbour(2)
                                                     : below;
      // A cell reaches beyond its centre, but there is nothing beyond the last point.
      q.reach[a] =
          (cells ? one : above).tuple != nullptr ? Real{INFINITY} : Real(1e-6) * above.distance;
      const Real apart = 1 / (two.distance - one.distance);
      forComponents(one.tuple != nullptr ? left : 0, [&](int k) {
        const Real chord = (one.tuple[first + k] - q.value[k]) * one.inverse;
        if (two.tuple != nullptr)
          q.curve[a][k] = ((two.tuple[first + k] - q.value[k]) * two.inverse - chord) * apart;
        q.slope[a][k] = chord - q.curve[a][k] * one.distance;
      });
    }
    EDDYLINE_UNROLL
    for (int a = 0; a < 3; ++a) {
      Real quadrants = 0;
      EDDYLINE_UNROLL
      for (int i = 0; i < 4; ++i) {
        const Neighbour &along = beside[a][i & 1], &across = beside[(a + 1) % 3][i >> 1];
        const Index3 way =
            Index3::along(a, (i & 1) * 2 - 1) + Index3::along((a + 1) % 3, (i & 2) - 1);
        const Real* const diagonal = along.tuple != nullptr && across.tuple != nullptr
                                         ? coarse.find(numberOf, at + way)
                                         : nullptr;
        quadrants += diagonal != nullptr ? 1 : 0;
        forComponents(diagonal != nullptr ? left : 0, [&](int k) {
          const int c = first + k;
          q.twist[a][k] += (diagonal[c] - along.tuple[c] - (across.tuple[c] - q.value[k])) *
                           along.inverse * across.inverse;
        });
      }
      forComponents(left, [&](int k) { q.twist[a][k] /= larger<Real>(quadrants, 1); });
    }
    return q;
  }

  EDDYLINE_HD void write(const Quadratic& q, Index3 parent, Index3 child, int number,
                         int first) const {
    Real way[3];
    EDDYLINE_UNROLL
    for (int a = 0; a < 3; ++a) {
      way[a] = static_cast<Real>(fine.axes[a](child[a]) - coarse.axes[a](parent[a]));
      if (std::abs(way[a]) > q.reach[a])
        return fine.markGap(number);
    }
    forComponents(fine.components - first, [&](int k) {
      Real change = 0;
      EDDYLINE_UNROLL
      for (int a = 0; a < 3; ++a)
        change +=
            way[a] * (q.slope[a][k] + way[a] * q.curve[a][k] + way[(a + 1) % 3] * q.twist[a][k]);
      fine.tuple(number)[first + k] = q.value[k] + change;
    });
    fine.states[number] = borrowedState;
  }
};

} // namespace eddyline::border
