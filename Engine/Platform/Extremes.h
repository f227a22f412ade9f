// The ranges of an array's values, which ParaView needs before it shows anything.
//
// An array has an Extremes for each component, and then one for the squared magnitude of its
// tuples. The squares are summed in double and in the order of the components, as VTK does.
#pragma once

#include "Grid/Atomic.h"
#include "Grid/BlockGrid.h"

#include <cmath>

namespace eddyline {

/// The lowest and the highest of some values, and of the finite ones. NaN does not count.
template <class Real>
struct ExtremesOf {
  Real low = INFINITY, high = -INFINITY, finiteLow = INFINITY, finiteHigh = -INFINITY;

  /// Turns an infinity into NaN.
  EDDYLINE_HD static Real ifFinite(Real value) {
    return value + (value - value); // NOLINT(misc-redundant-expression)
  }

  EDDYLINE_HD void add(Real value) { add({value, value, ifFinite(value), ifFinite(value)}); }
  EDDYLINE_HD void add(const ExtremesOf& other) {
    *this = {smaller(low, other.low), larger(high, other.high), smaller(finiteLow, other.finiteLow),
             larger(finiteHigh, other.finiteHigh)};
  }

  /// Widens extremes that other threads widen too.
  EDDYLINE_HD void addTo(ExtremesOf<double>& shared) const {
    const auto widen = [](double* end, double value, double sign) {
      if (sign * value > sign * bitCast<double>(atomic::load(reinterpret_cast<std::int64_t*>(end))))
        atomic::update(end, [=](double old) { return sign * value > sign * old ? value : old; });
    };
    widen(&shared.low, low, -1);
    widen(&shared.high, high, 1);
    widen(&shared.finiteLow, finiteLow, -1);
    widen(&shared.finiteHigh, finiteHigh, 1);
  }
};

using Extremes = ExtremesOf<double>;

/// Widens an array's `shared` extremes by some of its tuples. A scalar's magnitude stays empty.
void addExtremes(FieldType type, const std::byte* tuples, std::int64_t count, Extremes* shared);

/// The extremes of a whole array, without the tuples whose byte in `flags` has a `skipped` bit.
std::vector<Extremes> findExtremes(FieldType type, const std::byte* tuples, std::int64_t count,
                                   int threads, const std::uint8_t* flags = nullptr,
                                   std::uint8_t skipped = 0);

} // namespace eddyline
