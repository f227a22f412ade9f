// How two values of one sample merge.
#pragma once

#include "Grid/Error.h"
#include "Grid/Fields.h"

#include <limits>

namespace eddyline {

enum class Reduce : std::uint8_t { replace, keep, sum, min, max, bitOr };

/// Merges two values. `min` and `max` ignore a NaN, so their result does not depend on the order.
template <class T>
EDDYLINE_HD T reduced(Reduce how, T held, T added) {
  const bool heldIsNumber = held == held; // NOLINT(misc-redundant-expression)
  switch (how) {
  case Reduce::keep:
    return held;
  case Reduce::sum:
    return static_cast<T>(held + added);
  case Reduce::min:
    return heldIsNumber ? smaller(held, added) : added;
  case Reduce::max:
    return heldIsNumber ? larger(held, added) : added;
  case Reduce::bitOr:
    if constexpr (std::is_integral_v<T>)
      return static_cast<T>(held | added);
    [[fallthrough]];
  default:
    return added;
  }
}

/// A Reduce for each field in order, as in `{Reduce::sum, Reduce::max}`. The default is `replace`.
template <class Fields>
struct Reductions {
  Reduce of[Fields::count + 1] = {};

  template <class Values>
  EDDYLINE_HD Values merge(Values held, const Values& added) const {
    Fields::forEach([&](auto field, int number) {
      for (int c = 0; c < decltype(field)::components; ++c)
        held.components(field)[c] =
            reduced(of[number], held.components(field)[c], added.components(field)[c]);
    });
    return held;
  }

  /// The values that change nothing when merged.
  template <class Values>
  Values neutral() const {
    Values values{};
    Fields::forEach([&](auto field, int number) {
      using T = typename decltype(field)::Value;
      using Limits = std::numeric_limits<T>;
      const Reduce how = of[number];
      if (how == Reduce::bitOr && !Limits::is_integer)
        fail("Field ", number, " is floating-point, and bitOr needs integers. Use max.");
      const T extreme = !Limits::is_integer  ? Limits::quiet_NaN()
                        : how == Reduce::min ? Limits::max()
                                             : Limits::lowest();
      for (int c = 0; c < decltype(field)::components; ++c)
        values.components(field)[c] = how == Reduce::min || how == Reduce::max ? extreme : T{};
    });
    return values;
  }
};

} // namespace eddyline
