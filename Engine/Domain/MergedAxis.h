#pragma once

#include "Domain/PatchGeometry.h"

#include <optional>

namespace eddyline {

/// The sample coordinates along one axis of one or more rectilinear patches.
class MergedAxis {
public:
  MergedAxis() = default;
  MergedAxis(const PatchGeometry& patch, int number, int axis);

  /// The union of this axis and `other`, or nothing if their coordinates contradict each other.
  std::optional<MergedAxis> merge(const MergedAxis& other) const;

  /// Keeps later merges from putting a sample between two that are neighbours now.
  void linkAdjacent();

  double first() const { return samples_.front().x; }
  double last() const { return samples_.back().x; }
  /// The largest spacing within any one patch; 0 if all patches are one sample thick.
  double widest() const { return widest_; }

  /// A coordinate for each lattice index. Made-up coordinates fill the holes between patches.
  std::vector<double> coordinates() const;
  std::vector<double> sampleCoordinates() const;

private:
  struct Sample {
    double x;
    double width;      ///< A cell's width; 0 for a point.
    double spacing;    ///< The shorter spacing beside a point, or a cell's width; 0 if unknown.
    double widestNear; ///< The largest spacing within three points of it in its patch.
    int index;         ///< The sample's index in the caller's extent.
    int patch;
    bool linked; ///< Whether one patch holds both this sample and the next.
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
