#pragma once

#include "Run/Fields.h"
#include "Settings/Smooth.h"

namespace eddyline {

/// Weighted means, medians and correlations of each component. Axes are the lattices'.
class Smooth : public SmoothSettings {
public:
  /// How far the window reaches. It is within the limits, also for settings that write() refuses.
  int radiusAlong(int axis) const;
  /// The radius along each axis that is not flat. Throws if the window is past the limits.
  Index3 reach(const Domain& domain) const;

  /// Returns the smoothed field, and then the residual if that is wanted.
  FieldNumbers write(Program& program, Operand source, Use use) const;

private:
  /// The weights along a lattice's axis, with `margin` zeros on each side. Their sum is below 1.
  std::vector<double> lineWeights(int axis, int reach, int margin) const;
  /// In each add...(), `results` are the fields for the result and the residual, which may be -1.
  void addLines(Program& program, Operand source, const std::vector<int>& results) const;
  void addFits(Program& program, Operand source, const std::vector<int>& results) const;
  void addWindow(Program& program, Operand source, const std::vector<int>& results) const;
  /// The window that `weights` fill: the whole one, or the one without flat axes.
  Extent3 weightsWindow(const Domain& domain) const;
};

} // namespace eddyline
