#pragma once

#include "Domain/PatchGeometry.h"

#include <optional>

namespace eddyline {

/// The sample coordinates along one axis of one or more rectilinear patches.
class MergedAxis {
public:
  MergedAxis() = default;
  MergedAxis(const PatchGeometry& patch, int number, int axis);

  /// Both together, or nothing if their coordinates contradict each other.
  std::optional<MergedAxis> merge(const MergedAxis& other) const;

  /// Keeps later merges from putting a sample between two that are neighbours now.
  void linkAdjacent();

  double first() const { return samples_.front().x; }
  double last() const { return samples_.back().x; }
  /// The largest spacing within any one patch; 0 if all are one sample thick.
  double widest() const { return widest_; }

  /// A coordinate for each lattice index. Where patches lie apart, made-up ones keep them apart.
  std::vector<double> coordinates() const;
  std::vector<double> sampleCoordinates() const;

private:
  struct Sample {
    double x;
    double width;      ///< Of a cell; 0 for a point.
    double spacing;    ///< To its nearest neighbour in its patch, or a cell's width; 0 if unknown.
    double widestNear; ///< The largest spacing within three points of it in its patch.
    int index;         ///< In the caller's extent.
    int patch;
    bool linked; ///< Whether one patch holds both it and the next sample.
  };

  static double spacingNear(const Sample& a, const Sample& b);
  static bool coincide(const Sample& a, const Sample& b);
  bool adjacent(const Sample& a, const Sample& b) const;

  std::vector<Sample> samples_;
  double widest_ = 0;
};

/// The index of the entry of `rising` that is nearest to `x`.
int nearestIndex(const std::vector<double>& rising, double x);

} // namespace eddyline
