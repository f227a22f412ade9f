#pragma once

#include "Domain/Domain.h"

namespace eddyline {

/// An input whose samples all have their place in one box of indices, from 0 on: one lattice, or
/// curvilinear patches that are pieces of one block.
struct OneBlock {
  Index3 size;
  Index3 period;              ///< After how many samples it repeats itself along each axis, or 0.
  std::vector<Index3> shifts; ///< From the indices of each lattice to those of the box.

  /// Nothing if the input is none.
  static std::optional<OneBlock> of(const Domain& domain);
};

} // namespace eddyline
