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
      : points_(points), table_(2 * points.size() + 1) {
    const std::uint64_t levels = reduce(
        HostContext(threads), points.size(), std::uint64_t{0}, std::bit_or<>{},
        [&](std::int64_t i) { return points[i].tolerance > 0 ? add(static_cast<int>(i)) : 0; });
    for (int level = 0; level < 64; ++level)
      if ((levels >> level & 1) != 0)
        levels_.push_back(level);
  }

  /// Calls `visit(probe, number)` for each point that is within its own tolerance of a probe, and
  /// within that of the probe; perhaps more than once.
  template <class F>
  void forEachAt(Row<const CellMesh::Point> probes, F visit) const {
    // The table is far larger than a cache, so the searches of many probes start together.
    constexpr int batch = 32;
    std::vector<std::pair<const CellMesh::Point*, std::uint64_t>> searches;
    for (const CellMesh::Point* next = probes.first; next != probes.last; searches.clear()) {
      for (; next != probes.last && searches.size() < batch; ++next)
        forEachBucketNear(*next, [&](std::uint64_t hash) {
          __builtin_prefetch(&table_[homeOf(hash)]);
          searches.emplace_back(next, hash);
        });
      for (const auto& [probe, hash] : searches)
        for (std::int64_t i = homeOf(hash); table_[i] != 0; i = after(i))
          if (const int number = static_cast<int>(table_[i]) - 1;
              table_[i] == entryOf(hash, number) &&
              largestMagnitude(points_[number].position - probe->position) <=
                  std::min(points_[number].tolerance, probe->tolerance))
            visit(*probe, number);
    }
  }

private:
  static int levelOf(const CellMesh::Point& point) { return bitCast<int>(point.tolerance) >> 25; }

  /// The tolerances of a level's points are below this, and at least a sixteenth of it.
  static double toleranceOf(int level) {
    return bitCast<double>(std::int64_t{4 * level + 4 - 127 + 1023} << 52);
  }

  /// What a coordinate adds to its bucket's sum. The buckets are shifted, since many points have
  /// round coordinates.
  static std::uint64_t termOf(double x, int axis, int level) {
    constexpr double rounder = 0x1.8p52; // Adding it drops the fraction, and needs no library.
    constexpr std::uint64_t factors[] = {1, 0x9e3779b97f4a7c15, 0xd6e8feb86659fd93};
    return factors[axis] *
           bitCast<std::uint64_t>(x * (0.125 / toleranceOf(level)) + 0.381966 + rounder);
  }

  static std::uint64_t hashOfOwnBucket(const CellMesh::Point& point) {
    std::uint64_t sum = 0;
    for (int axis = 0; axis < 3; ++axis)
      sum += termOf(point.position[axis], axis, levelOf(point));
    return mixBits(sum);
  }

  /// Calls `visit(hash)`.
  template <class F>
  void forEachBucketNear(const CellMesh::Point& probe, F visit) const {
    for (std::size_t i = 0; i < levels_.size() && probe.tolerance > 0; ++i) {
      const double reach = std::min<double>(probe.tolerance, toleranceOf(levels_[i]));
      std::uint64_t low = 0, steps[3];
      unsigned crossed = 0; // A bit for each axis along which the probe reaches a second bucket.
      for (int axis = 0; axis < 3; ++axis) {
        const std::uint64_t term = termOf(probe.position[axis] - reach, axis, levels_[i]);
        low += term;
        steps[axis] = termOf(probe.position[axis] + reach, axis, levels_[i]) - term;
        crossed |= (steps[axis] != 0 ? 1U : 0U) << axis;
      }
      visit(mixBits(low));
      for (unsigned axes = crossed; axes != 0; axes = (axes - 1) & crossed)
        visit(mixBits(low + (axes & 1) * steps[0] + (axes >> 1 & 1) * steps[1] +
                      (axes >> 2) * steps[2]));
    }
  }

  /// Half of the hash says where a search starts. The other half is in the entry, so that a search
  /// reads no points of other buckets.
  std::int64_t homeOf(std::uint64_t hash) const {
    return static_cast<std::int64_t>((hash >> 32) * table_.size() >> 32);
  }
  static std::uint64_t entryOf(std::uint64_t hash, int point) { return (hash << 32) + point + 1; }
  std::int64_t after(std::int64_t i) const { return i + 1 < table_.size() ? i + 1 : 0; }

  /// Returns a bit for the point's level.
  std::uint64_t add(int point) const {
    if (const std::int64_t later = point + std::int64_t{16}; later < points_.size())
      __builtin_prefetch(&table_[homeOf(hashOfOwnBucket(points_[later]))], 1);
    const std::uint64_t hash = hashOfOwnBucket(points_[point]);
    for (std::int64_t i = homeOf(hash);
         atomic::load(&table_[i]) != 0 ||
         atomic::compareAndSwap(&table_[i], std::uint64_t{0}, entryOf(hash, point)) != 0;)
      i = after(i);
    return std::uint64_t{1} << levelOf(points_[point]);
  }

  HostArray<CellMesh::Point> points_;
  HostArray<std::uint64_t> table_; ///< An entry lies in the first place from its home that was 0.
  std::vector<int> levels_;        ///< The levels that have points.
};

} // namespace eddyline
