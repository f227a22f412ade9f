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

  /// For the run's grid of that number.
  GridBinning binningOf(Run& run, int number) const;

  /// The output's grid, without values. An averaged axis keeps one coordinate, in its middle.
  ResultGrid shape() const;

  /// Collective. The points of a curvilinear output: the first sample along the averaged axes.
  std::vector<Vector<double>> points(Run& run) const;

private:
  IndexTransform toBins(const GridInput::Placement& placed) const;
  void coverRepeats(const GridInput& grid, GridBinning& binning) const;

  const Domain& domain_;
  Index3 axes_;
  std::optional<OneBlock> block_; ///< If some axes are averaged, and some are not.
};

} // namespace eddyline::average
