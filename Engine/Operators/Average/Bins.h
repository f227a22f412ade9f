// Which samples an average takes together, and where its points lie.
#pragma once

#include "Domain/OneBlock.h"
#include "Operators/Average/Sums.h"
#include "Run/ResultGrid.h"

namespace eddyline::average {

class Bins {
public:
  Index3 size{{1, 1, 1}}, period{}; ///< Of the output.

  /// `axes` are the lattices'. Throws if the domain cannot be averaged along them.
  Bins(const Domain& domain, Index3 axes);

  bool keepsAllAxes() const { return axes_ == Index3{}; }

  /// How many records there are: those of the output's points, and then those of coarser levels.
  std::int64_t records() const;

  /// Shares the records of coarser levels out to the finest level's intervals. Then gives each of
  /// them the merged records of its intervals.
  void mergeLevels(Record record, std::vector<double>& records) const;

  /// For the run's grid of that number.
  GridBinning binningOf(Run& run, int number) const;

  /// The output's grid, without values. An averaged axis keeps one coordinate, in its middle.
  ResultGrid shape() const;

  /// Collective. The points of a curvilinear output: the first sample along the averaged axes.
  std::vector<Vector<double>> points(Run& run) const;

private:
  /// The bins of one level of a tower.
  struct Level {
    Extent3 box; ///< In the level's indices.
    Index3 size, period;
    std::int64_t firstRecord;
    Tower::Refinement toFinest;
  };
  /// One of the output's indices along an axis, and how much of a coarser sample lies there.
  struct Share {
    int index;
    double share;
    bool isOwn; ///< Whether the interval lies in the cell, or at the point.
  };

  bool findLevels();
  std::vector<Share> sharesOf(const Level& level, int axis, int index) const;
  IndexTransform toBins(const GridInput::Placement& placed) const;
  void coverRepeats(const GridInput& grid, GridBinning& binning) const;

  const Domain& domain_;
  Index3 axes_;
  std::optional<OneBlock> block_; ///< If some axes are averaged, and some are not.
  std::optional<Lattice> finest_; ///< If that block is a tower's finest level, grown to all of it.
  std::map<int, Level> levels_;   ///< Then its levels, by the numbers of their lattices.
};

} // namespace eddyline::average
