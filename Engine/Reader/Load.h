#pragma once

#include "Reader/Tiles.h"

namespace eddyline {

/// A grid with its arrays.
struct Contents {
  Leaf grid;
  ResultGrid::Kind kind = ResultGrid::image;
  std::vector<Product> arrays = {};
  std::vector<std::string> warnings = {};
  /// The times of all steps in a description, else of the step read. A lone step may have none.
  std::vector<double> times = {};
};

/// A brick's grid and warnings, without its arrays.
inline Contents outlineOf(const Brick& brick) {
  return {brick.grid,
          brick.isRectilinear ? ResultGrid::rectilinear : ResultGrid::image,
          {},
          brick.warnings};
}

/// Reads a box of a brick's points. The constructor checks all that can be checked beforehand, and
/// only then takes memory.
class Load {
public:
  Load(Engine& engine, Brick brick, const Extent3& points, bool findsRanges, int threads);

  bool isUnchanged() const;
  /// Reads the values. `progress` gets the share done, on the calling thread, and may throw.
  Contents run(const std::function<void(double)>& progress) const;

private:
  Brick brick_;
  int threads_;
  Contents contents_;
  std::vector<Tiles> tasks_; ///< No two write the same sample.
};

} // namespace eddyline
