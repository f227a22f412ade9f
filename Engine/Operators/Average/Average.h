#pragma once

#include "Run/ResultGrid.h"

namespace eddyline {

/// Means and covariances of input 0, along axes and over time.
struct Average {
  Index3 axes{};
  bool overTime = false;
  double timeRange[2] = {std::numeric_limits<double>::lowest(), std::numeric_limits<double>::max()};
  bool weighsByInterval = false;
  bool withCovariances = true;
  bool keepsGrid = false;

  /// The arrays that make up input 0, with their numbers of components.
  std::vector<std::pair<std::string, int>> arrays;
  bool levels = false; ///< Whether lattices are levels, of which a finer one hides a coarser.

  bool hasOwnGrid() const { return axes != Index3{} && !keepsGrid; }

  /// That grid, without values.
  ResultGrid shape(const Domain& domain) const;

  /// Collective. Without a grid of its own, the results go through the run.
  ResultGrid apply(Run& run, const Steps& steps) const;
};

} // namespace eddyline
