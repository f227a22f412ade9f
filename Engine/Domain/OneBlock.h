#pragma once

#include "Domain/Domain.h"

namespace eddyline {

/// An input whose samples all have their place in one box of indices, from 0 on: one lattice, or
/// curvilinear patches that are parts of one block.
struct OneBlock {
  Index3 size;
  Index3 period;              ///< After how many samples the box repeats along each axis, or 0.
  std::vector<Index3> shifts; ///< From the indices of each lattice to those of the box.

  /// The domain as one block, or nothing if its samples do not form one.
  static std::optional<OneBlock> of(const Domain& domain);
};

} // namespace eddyline
