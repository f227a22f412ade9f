// The sinks that reduce the first field of an operator to a few numbers. Each function is
// collective, and counts every valid sample once, over all passes and ranks.
#pragma once

#include "Platform/Moments.h"
#include "Run/Run.h"

namespace eddyline {

/// The SinkNeeds::margin for volumes. That of a point of a curvilinear grid, of a mesh, or of one
/// of several levels, depends on its neighbours.
inline int marginForVolumes(const Domain& domain) {
  return domain.positionComponents() == 3 ||
                 ((domain.lattices().size() > 1 || domain.hasMeshes()) &&
                  !domain.store().geometry()[0].ofCells)
             ? 1
             : 0;
}

/// The largest value of a scalar, or 0 if all are below that.
double largestOf(Run& run, Programs programs);

/// The two largest distinct magnitudes among some values; 0 where there are fewer.
struct Magnitudes {
  double largest, next;

  EDDYLINE_HD Magnitudes operator+(const Magnitudes& other) const {
    const double lesser = largest != other.largest ? smaller(largest, other.largest) : 0;
    return {larger(largest, other.largest), larger(lesser, larger(next, other.next))};
  }
};

/// The Magnitudes of each component.
std::vector<Magnitudes> magnitudesOf(Run& run, Programs programs);

// The next three weigh by volume, and leave out the samples that finer levels hide.

Moments momentsOf(Run& run, Programs& programs);

struct Summary {
  Moments moments{}; ///< Their weight is a share, like the volumes of a Mapping.
  double low = HUGE_VAL, high = -HUGE_VAL, leastPositive = HUGE_VAL;

  EDDYLINE_HD Summary operator+(const Summary& other) const {
    return {moments + other.moments, smaller(low, other.low), larger(high, other.high),
            smaller(leastPositive, other.leastPositive)};
  }
};

/// Summarises the finite values of each of the components, whether or not another one is
/// degenerate. The components -1, -2 and -3 stand for x, y and z.
std::vector<Summary> summariesOf(Run& run, Programs& programs, const std::vector<int>& components);

/// The lowest value above which at most `fraction` of the volume lies, or one that encloses within
/// 1e-4 of as much. `fromBelow`, it is the highest value below which that volume lies.
double valueByVolume(Run& run, Programs& programs, double fraction, bool fromBelow);

struct Greater {
  EDDYLINE_HD double operator()(double a, double b) const { return larger(a, b); }
};

} // namespace eddyline
