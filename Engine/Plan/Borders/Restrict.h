// Interpolates between the finer samples around a coarse one, and corrects that by their curvature.
#pragma once

#include "Plan/Borders/PoolLevel.h"

namespace eddyline::border {

/// How a coarse sample follows from the fine ones along one axis.
template <class Real>
struct RestrictWeights {
  int lower;  ///< From the sample's first child to the fine sample at or below it.
  Real share; ///< How far the sample lies from there to the next; 0 if it needs no next.
  /// A parabola through the two and a third, below or above, adds these times the third's
  /// difference from its neighbour, and times the difference between the two.
  Real ofOuter[2], ofInner[2];

  /// `here` is the sample's coordinate, and `middle` leads from `first` to a child near it.
  EDDYLINE_HD static RestrictWeights of(const Axis& x, double here, int first, int middle) {
    int i = first + middle;
    if (std::abs(here - x(i)) <= 1e-6 * (x(i + 1) - x(i)))
      return {middle, 0, {}, {}};
    i -= here < x(i) ? 1 : 0;
    const double low = x(i), high = x(i + 1), below = x(i - 1), above = x(i + 2);
    const double toBelow = (here - low) * (here - high) / (below - high);
    const double toAbove = (here - low) * (here - high) / (above - low);
    return {
        i - first,
        static_cast<Real>((here - low) / (high - low)),
        {static_cast<Real>(toBelow / (below - low)), static_cast<Real>(toAbove / (above - high))},
        {static_cast<Real>(toBelow / (low - high)), static_cast<Real>(toAbove / (low - high))}};
  }
};

template <class Real>
class Restrict {
public:
  Restrict(const PoolLevel<Real>& coarse, const PoolLevel<Real>& fine, const Nesting& nesting,
           bool cells)
      : coarse_(coarse), fine_(fine), nesting_(nesting), cells_(cells) {
    for (int axis = 0; axis < 3; ++axis)
      if (fine.axes[axis].table == nullptr)
        even_[axis] = weightsAt(axis, {});
  }

  /// The set in which the kernel looks for the samples that it reads.
  EDDYLINE_HD const SampleSetView& read() const { return fine_.samples; }

  template <class Finder>
  EDDYLINE_HD void operator()(Finder& numberOf, Index3 at) const {
    RestrictWeights<Real> weights[3];
    Index3 lower = nesting_.children(Extent3::at(at)).lo;
    unsigned between = 0; // A bit for each axis along which two samples are needed.
    EDDYLINE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      weights[axis] = fine_.axes[axis].table != nullptr ? weightsAt(axis, at) : even_[axis];
      lower[axis] += weights[axis].lower;
      between |= weights[axis].share != 0 ? 1U << axis : 0;
    }
    const Real* inner[8];
    EDDYLINE_UNROLL
    for (unsigned corner = 0; corner < 8; ++corner) {
      const bool isUsed = (corner & ~between) == 0;
      inner[corner] = isUsed ? fine_.find(numberOf, lower + wayTo(corner)) : nullptr;
      if (!isUsed || inner[corner] != nullptr)
        continue;
      if (fine_.lendsGap(numberOf, lower + wayTo(corner)))
        coarse_.markGap(SampleFinder(coarse_.samples)(at));
      return;
    }

    const int number = SampleFinder(coarse_.samples)(at);
    for (int first = 0; first < coarse_.components; first += componentsAtOnce) {
      const int left = coarse_.components - first;
      Real change[componentsAtOnce] = {}, bends[3][componentsAtOnce] = {}, parabolas[3] = {};
      EDDYLINE_UNROLL
      for (unsigned corner = 0; corner < 8; ++corner) {
        if (inner[corner] == nullptr)
          continue;
        Real weight = 1;
        EDDYLINE_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
          const RestrictWeights<Real>& along = weights[axis];
          const int side = wayTo(corner)[axis];
          weight *= side != 0 ? along.share : 1 - along.share;
          const Real* const outer =
              along.share != 0
                  ? fine_.find(numberOf, lower + wayTo(corner) + Index3::along(axis, 2 * side - 1))
                  : nullptr;
          if (outer == nullptr)
            continue;
          const Real *const low = inner[corner & ~(1U << axis)], *const high =
                                                                     inner[corner | 1U << axis];
          ++parabolas[axis];
          forComponents(left, [&](int k) {
            const int c = first + k;
            bends[axis][k] += along.ofOuter[side] * (outer[c] - inner[corner][c]) +
                              along.ofInner[side] * (high[c] - low[c]);
          });
        }
        forComponents(left, [&](int k) {
          change[k] += weight * (inner[corner][first + k] - inner[0][first + k]);
        });
      }
      forComponents(left, [&](int k) {
        EDDYLINE_UNROLL
        for (int axis = 0; axis < 3; ++axis)
          change[k] += bends[axis][k] / larger<Real>(parabolas[axis], 1);
        coarse_.tuple(number)[first + k] = inner[0][first + k] + change[k];
      });
    }
    coarse_.states[number] = borrowedState;
  }

private:
  EDDYLINE_HD static Index3 wayTo(unsigned corner) {
    return Index3::generate([&](int axis) { return static_cast<int>(corner >> axis & 1); });
  }

  EDDYLINE_HD RestrictWeights<Real> weightsAt(int axis, Index3 at) const {
    return RestrictWeights<Real>::of(fine_.axes[axis], coarse_.axes[axis](at[axis]),
                                     nesting_.children(Extent3::at(at)).lo[axis],
                                     cells_ ? (nesting_.ratio[axis] - 1) / 2 : 0);
  }

  PoolLevel<Real> coarse_, fine_;
  Nesting nesting_;
  bool cells_;
  RestrictWeights<Real> even_[3] = {}; ///< Along the axes that are not stretched.
};

} // namespace eddyline::border
