// The steps from the samples of passes to the energy of shells, in the memory of a context.
#pragma once

#include "Operators/Spectrum/Layout.h"

namespace eddyline::spectrum {

template <class Context, class Real>
struct Modes {
  const Context& context;
  const Shells& shells;
  Real* values; ///< Shells::boxes for each component.

  /// Memory for `values`.
  Buffer<std::byte> allocate() const;
  /// Makes all samples NaN, which is how they stay unless a pass has them.
  void clear() const;
  void read(const SinkPass& pass) const;
  /// Collective. Adds the samples that other ranks have read.
  void complete(Run& run) const;
  /// Takes each box's mean off, and applies the windows. Returns how many valid samples each has.
  std::vector<double> prepare() const;
  void transform(Run& run) const;
  /// For each component, curve and shell, the weighted sum of its modes' squares.
  std::vector<double> sum(Run& run, const std::vector<BoxShare>& shares) const;
};

} // namespace eddyline::spectrum
