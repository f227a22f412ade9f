#pragma once

#include "Operators/Sums/Largest.h"

namespace eddyline {

template <class Context>
double largestOf(const Context& context, const PassView& pass, const FieldRef& field) {
  const int size = pass.planar ? PlaneBlock::size : VolumeBlock::size;
  return reduce(context, std::int64_t{pass.topology.blocks} * size, 0.0, Greater{},
                [=] EDDYLINE_LAMBDA(std::int64_t i) -> double {
                  if (((pass.valid[i / 32] & pass.owned[i / 32]) >> i % 32 & 1) == 0)
                    return 0;
                  const double value = field.isDouble() ? static_cast<const double*>(field.data)[i]
                                                        : static_cast<const float*>(field.data)[i];
                  return value > 0 ? value : 0;
                });
}

} // namespace eddyline
