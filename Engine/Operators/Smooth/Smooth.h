#pragma once

#include "Plan/Program.h"

#include <optional>

namespace eddyline {

/// Weighted means, medians and correlations of each component. Axes are the lattices'.
class Smooth {
public:
  enum class Kernel { gaussian, box, median, custom };

  Kernel kernel = Kernel::gaussian;
  Vector<double> sigma{{1, 1, 1}}; ///< Of a Gaussian, in samples.
  Index3 radius{{1, 1, 1}};        ///< Of the others.
  std::vector<double> weights;     ///< Of a custom kernel, axis 0 fastest.
  std::string name = "Smoothed";
  std::optional<std::string> residualName;

  /// Of the window. It is within the limits, also for settings that write() refuses.
  int radiusAlong(int axis) const;
  void write(Program& program) const;

private:
  Index3 reach(const Domain& domain) const;
  void addLines(Program& program, const std::vector<int>& results) const;
  void addWindow(Program& program, const std::vector<int>& results) const;
  /// The window that `weights` fill: the whole one, or the one without flat axes.
  Extent3 weightsWindow(const Domain& domain) const;
};

} // namespace eddyline
