#pragma once

#include "Platform/Real.h"

namespace eddyline {

/// The mean and spread of weighted values. Sums are about the running mean, so an offset costs no
/// accuracy. One value is `{weight, value, 0}`.
struct Moments {
  double weight;
  double mean;
  double squares; ///< The weighted sum of squared distances from the mean.

  EDDYLINE_HD Moments operator+(const Moments& other) const {
    if (weight == 0 || other.weight == 0)
      return weight == 0 ? other : *this;
    const double share = other.weight / (weight + other.weight);
    const double apart = other.mean - mean;
    return {weight + other.weight, mean + apart * share,
            squares + other.squares + apart * apart * weight * share};
  }

  double deviation() const { return weight > 0 ? std::sqrt(squares / weight) : 0; }
};

} // namespace eddyline
