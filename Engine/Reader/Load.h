#pragma once

#include "Reader/Brick.h"

namespace eddyline {

/// A grid with its arrays.
struct Contents {
  Leaf grid;
  std::vector<Product> arrays;
  std::vector<std::string> warnings;
  /// Of all steps in a description, and else of the one that was read. A single step may have none.
  std::vector<double> times = {};
};

/// The reading of a box of a brick's points. All that can be checked beforehand is checked, and
/// then memory is taken, when it is made.
class Load {
public:
  Load(Engine& engine, Brick brick, const Extent3& points, int threads);

  bool isUnchanged() const;
  /// `progress` takes the share done, on the calling thread, and may throw.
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
