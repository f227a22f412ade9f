// Collects, on the host, the few blocks that filling the gaps is about.
#pragma once

#include "Operators/FillGaps/GapSolver.h"
#include "Plan/Job.h"

#include <array>
#include <map>

namespace eddyline {

/// Of one component's valid values.
struct ValueRange {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  ValueRange enclose(const ValueRange& other) const {
    return {smaller(low, other.low), larger(high, other.high)};
  }
};

/// One rank's part of one grid.
class GapRegion {
public:
  using Mask = std::array<std::uint32_t, VolumeBlock::maskWords>;

  struct Block {
    Mask gaps{};    ///< All that this rank sees.
    Mask unknown{}; ///< The gaps that it owns, as far as they are near enough to valid data.
    Mask rim{};     ///< Valid samples that it owns and a gap may need.
    Mask ghosts{};
    std::vector<double> rimValues; ///< All components of each.
    int number = 0;                ///< Set by pose().
  };

  /// Gaps further than `distance` from valid data are left; 0 leaves none.
  GapRegion(const PatchSet& input, Geometry geometry, Index3 distance, int components, int threads);

  /// Takes in a pass of the CPU, whose halo is one deeper than the distance.
  void add(const PassFields& pass);

  /// Calls `visit(sample)` for each unknown and rim sample in `box`.
  void forEachOwned(const Extent3& box, const std::function<void(Index3)>& visit) const;

  /// The samples given are those that GapLink::exchange() takes and gives.
  GapProblem pose(const std::vector<Index3>& sent, const std::vector<Index3>& ghosts);

  /// In the order of the problem's `rim`.
  std::vector<double> rimValues(int component) const;
  const std::vector<ValueRange>& ranges() const { return ranges_; }
  /// Its sum over the ranks is 0 if a last plane that repeats the first has the same gaps and
  /// walls.
  std::uint64_t seamBalance() const { return seamBalance_; }

  /// Calls `visit(patch, tuple, slot)` side by side for each gap of each leaf that has a bit in
  /// `solved`.
  void
  forEachFilled(const std::vector<std::uint32_t>& solved,
                const std::function<void(const Patch&, std::int64_t, std::int64_t)>& visit) const;

private:
  template <class Shape, class Real>
  void addPass(const PassFields& pass);
  template <class F>
  void forEachBlockIn(const Extent3& box, F visit) const;
  Index3 keyOf(Index3 sample) const;
  int offsetOf(Index3 sample) const;

  const PatchSet& input_;
  Geometry geometry_;
  Index3 distance_;
  int threads_;
  std::vector<ValueRange> ranges_;
  std::uint64_t seamBalance_ = 0;
  std::map<Index3, Block> blocks_;
};

} // namespace eddyline
