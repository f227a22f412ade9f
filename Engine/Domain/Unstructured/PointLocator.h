// Finds the points of a mesh that coincide with a given one.
//
// A point's tolerance follows the length of its edges, which within one mesh may differ a million
// times. So points are hashed in buckets of several sizes, each a few times its points' tolerances.
#pragma once

#include "Domain/Unstructured/CellMesh.h"
#include "Platform/Hashes.h"

namespace eddyline {

class PointLocator {
public:
  PointLocator(const HostArray<CellMesh::Point>& points, int threads)
      : points_(points), heads_(3 * points.size() + 1), next_(points.size()) {
    const std::uint64_t levels = reduce(
        HostContext(threads), points.size(), std::uint64_t{0}, std::bit_or<>{},
        [&](std::int64_t i) { return points[i].tolerance > 0 ? add(static_cast<int>(i)) : 0; });
    for (int level = 0; level < 64; ++level)
      if ((levels >> level & 1) != 0)
        levels_.push_back(level);
  }

  /// For a loop over the mesh's own points that is at `number`. It fetches what later ones read.
  void prefetch(std::int64_t number) const {
    constexpr int ahead = 16;
    if (number + ahead < points_.size())
      for (const int level : levels_)
        __builtin_prefetch(&head(bucketOf(points_[number + ahead].position, 0, level)));
  }

  /// Calls `visit(number)` for each point that is within its own tolerance of `probe`, and within
  /// that of `probe`; perhaps more than once.
  template <class F>
  void forEachAt(const CellMesh::Point& probe, F visit) const {
    for (const int level : levels_) {
      const double reach = std::min<double>(probe.tolerance, toleranceOf(level));
      const Vector<double> low = bucketOf(probe.position, -reach, level),
                           high = bucketOf(probe.position, reach, level);
      const Index3 size =
          Index3::generate([&](int axis) { return high[axis] > low[axis] ? 2 : 1; });
      Extent3::ofSize(size).forEach([&](Index3 at) {
        const Vector<double> bucket{{low[0] + at[0], low[1] + at[1], low[2] + at[2]}};
        for (int i = head(bucket) - 1; i >= 0; i = next_[i] - 1)
          if (largestMagnitude(points_[i].position - probe.position) <=
              std::min(points_[i].tolerance, probe.tolerance))
            visit(i);
      });
    }
  }

private:
  /// The tolerances of a level's points are below this, and at least a sixteenth of it.
  static double toleranceOf(int level) {
    return bitCast<double>(std::int64_t{4 * level + 4 - 127 + 1023} << 52);
  }

  /// The buckets are shifted, since many points have round coordinates.
  static Vector<double> bucketOf(Vector<double> position, double plus, int level) {
    constexpr double rounder = 0x1.8p52; // Adding it drops the fraction, and needs no library.
    const double scale = 1 / (8 * toleranceOf(level));
    for (double& x : position.at)
      x = ((x + plus) * scale + 0.381966 + rounder) - rounder;
    return position;
  }

  /// One more than the first point of the chain that a bucket is in.
  int& head(const Vector<double>& bucket) const {
    const auto bits = [&](int axis) { return bitCast<std::uint64_t>(bucket[axis]); };
    return heads_[static_cast<std::int64_t>(
        (hashOf(bits(0), bits(1), bits(2)) >> 32) * heads_.size() >> 32)];
  }

  /// Returns a bit for the point's level.
  std::uint64_t add(int point) const {
    const auto levelOf = [&](std::int64_t i) { return bitCast<int>(points_[i].tolerance) >> 25; };
    const int level = levelOf(point);
    if (const std::int64_t later = point + std::int64_t{16}; later < points_.size())
      __builtin_prefetch(&head(bucketOf(points_[later].position, 0, levelOf(later))), 1);
    atomic::update(&head(bucketOf(points_[point].position, 0, level)), [&](int first) {
      next_[point] = first;
      return point + 1;
    });
    return std::uint64_t{1} << level;
  }

  HostArray<CellMesh::Point> points_;
  HostArray<int> heads_, next_;
  std::vector<int> levels_; ///< The levels that have points.
};

} // namespace eddyline
