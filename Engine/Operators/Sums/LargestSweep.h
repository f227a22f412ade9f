#pragma once

#include "Operators/Sums/Largest.h"

namespace eddyline {

/// Takes a slot's number to one component's value there, or to 0 unless it is valid and owned.
struct CountedValues {
  PassView pass;
  FieldRef field;
  int component;

  EDDYLINE_HD std::int64_t count() const {
    return std::int64_t{pass.topology.blocks} *
           (pass.planar ? PlaneBlock::size : VolumeBlock::size);
  }

  EDDYLINE_HD double operator()(std::int64_t i) const {
    if (((pass.valid[i / 32] & pass.owned[i / 32]) >> i % 32 & 1) == 0)
      return 0;
    return pass.planar ? valueAt<PlaneBlock>(field, slotAt<PlaneBlock>(i), component)
                       : valueAt<VolumeBlock>(field, slotAt<VolumeBlock>(i), component);
  }
};

template <class Context>
double largestOf(const Context& context, const PassView& pass, const FieldRef& field) {
  const CountedValues values{pass, field, 0};
  return reduce(context, values.count(), 0.0, Greater{},
                [=] EDDYLINE_LAMBDA(std::int64_t i) -> double {
                  const double value = values(i);
                  return value > 0 ? value : 0;
                });
}

template <class Context>
Magnitudes magnitudesOf(const Context& context, const PassView& pass, const FieldRef& field,
                        int component) {
  const CountedValues values{pass, field, component};
  return reduce(context, values.count(), Magnitudes{}, Plus{},
                [=] EDDYLINE_LAMBDA(std::int64_t i) -> Magnitudes {
                  return {std::abs(values(i)), 0};
                });
}

} // namespace eddyline
