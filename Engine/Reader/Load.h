#pragma once

#include "Reader/Brick.h"

namespace eddyline {

/// A grid with its arrays.
struct Contents {
  Leaf grid;
  std::vector<Product> arrays;
  std::vector<std::string> warnings;
  /// The times of all steps in a description, else of the step read. A lone step may have none.
  std::vector<double> times = {};
};

/// Reads a box of a brick's points. The constructor checks all that can be checked beforehand, and
/// only then takes memory.
class Load {
public:
  Load(Engine& engine, Brick brick, const Extent3& points, int threads);

  bool isUnchanged() const;
  /// Reads the values. `progress` gets the share done, on the calling thread, and may throw.
  Contents run(const std::function<void(double)>& progress) const;

private:
  struct Task {
    Stored stored;
    Extent3 box;
    std::size_t array;
  };

  Brick brick_;
  int threads_;
  Contents contents_;
  std::vector<Task> tasks_;
};

} // namespace eddyline
