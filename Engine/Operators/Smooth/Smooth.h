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
  bool preservesSlopes = false;    ///< Of a Gaussian or a box.
  std::string name = "Smoothed";
  std::optional<std::string> residualName;

  /// Of the window. It is within the limits, also for settings that write() refuses.
  int radiusAlong(int axis) const;
  /// Throws if the window is past the limits.
  Index3 reach(const Domain& domain) const;

  void write(Program& program) const;

  /// Adds the weighted mean of any field, for later stages to read, and returns it.
  int writeOf(Program& program, Operand source) const;

private:
  /// Along one of the lattices' axes, with `margin` zeros on each side. Their sum is below 1.
  std::vector<double> lineWeights(int axis, int reach, int margin) const;
  void addLines(Program& program, Operand source, const std::vector<int>& results) const;
  void addFits(Program& program, const std::vector<int>& results) const;
  void addWindow(Program& program, const std::vector<int>& results) const;
  /// The window that `weights` fill: the whole one, or the one without flat axes.
  Extent3 weightsWindow(const Domain& domain) const;
};

} // namespace eddyline
