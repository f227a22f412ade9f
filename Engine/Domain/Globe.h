// Positions about the centre of a globe, whose north pole is on z and whose longitude 0 is on x.
#pragma once

#include "Platform/Tensor.h"

namespace eddyline {

inline constexpr double radiansPerDegree = M_PI / 180;

/// The unit vectors east, north and up at a position, as rows.
EDDYLINE_HD Tensor<double> compassAt(const Vector<double>& position) {
  const Vector<double> up = normalised(position);
  const Vector<double> east = normalised(Vector<double>{{-position[1], position[0], 0}});
  return {{east, cross(up, east), up}};
}

} // namespace eddyline
