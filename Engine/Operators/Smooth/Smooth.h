#pragma once

#include "Run/Operation.h"

namespace eddyline {

/// Weighted means, medians and correlations of each component. Axes are the lattices'.
class Smooth : public Operation {
public:
  enum class Kernel { gaussian, box, median, custom };

  Kernel kernel = Kernel::gaussian;
  Vector<double> sigma{{1, 1, 1}}; ///< Of a Gaussian, in samples.
  Index3 radius{{1, 1, 1}};        ///< Of the others.
  std::vector<double> weights;     ///< Of a custom kernel, axis 0 fastest.
  std::string name = "Smoothed";
  std::optional<std::string> residualName;

  std::vector<ResultSpec> results(const Domain& domain) const override;
  Index3 reach(const Domain& domain) const override;
  void addStages(const Domain& domain, const GridInput& grid, Program& program) const override;

private:
  void addLines(const GridInput& grid, Program& program) const;
  void addWindow(const Domain& domain, const GridInput& grid, Program& program) const;
  /// The window that `weights` fill: the whole one, or the one without flat axes.
  Extent3 weightsWindow(const Domain& domain) const;
};

} // namespace eddyline
