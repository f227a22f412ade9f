// The connected parts of a potential, each of which has its own mean and its own ramps.
//
// The potential is solution 0, plus for each periodic axis a slope times that axis's ramp: its
// coordinate, less the periodic solution that fits the coordinate's own differences. A ramp so
// flows around solids, and is 0 in a part that does not go all the way round.
#pragma once

#include "Run/Run.h"

namespace eddyline::laplace {

/// Sums over some samples of one part. Index 0 is for the vector, and the others for the ramps.
struct PartSums {
  std::int64_t set; ///< Its lowest member, among those of all ranks.
  double volume;
  double values[4];      ///< Of solution 0 and of the ramps, by volume.
  double products[3][4]; ///< Of the edges' misfits, by their couplings.
  double lengths[3];     ///< Like a ramp's product with itself, but for its bare coordinate.

  EDDYLINE_HD PartSums& operator+=(const PartSums& other) {
    volume += other.volume;
    for (int i = 0; i < 4; ++i) {
      values[i] += other.values[i];
      for (int ramp = 0; ramp < 3; ++ramp)
        products[ramp][i] += other.products[ramp][i];
    }
    for (int ramp = 0; ramp < 3; ++ramp)
      lengths[ramp] += other.lengths[ramp];
    return *this;
  }
};

struct PartFit {
  std::int64_t set;
  double mean, slopes[3];
};

/// Two sets that are one part.
struct Link {
  std::int64_t a, b;

  EDDYLINE_HD bool operator<(const Link& other) const {
    return a != other.a ? a < other.a : b < other.b;
  }
  EDDYLINE_HD bool operator!=(const Link& other) const { return a != other.a || b != other.b; }
};

/// Collective. Returns a fit for each of this rank's sets, sorted.
std::vector<PartFit> fitParts(Run& run, const std::vector<PartSums>& sums,
                              const std::vector<Link>& links, int ramps);

} // namespace eddyline::laplace
