// Derivatives where positions are no lengths in a flat space: on a sphere, and about an axis.
//
// Stencils differentiate by the stored x, y and z. The metric then scales the derivatives, and adds
// what comes of the turning of the directions in which a vector's components are given.
#pragma once

#include "Platform/Tensor.h"

namespace eddyline {

/// A Domain resolves `automatic` to one of the other kinds.
enum class Coordinates { cartesian, longitudeLatitude, aboutX, aboutY, automatic };

/// The metric at one latitude, or at one distance from the axis.
struct alignas(16) MetricRow {
  double east;      ///< Units of x per unit of length.
  double curvature; ///< tan(latitude) / R; or 1 / r, and 0 on the axis.
  /// What areas are multiplied by: between neighbours in the row, and on the way to the next row.
  double within, toNext;
};

/// One component of a field, and its derivatives by the stored x, y and z.
template <class Real>
struct Slope {
  Real value;
  Vector<Real> gradient;
};

template <class Real>
struct Metric {
  /// Stands in for the world axis of a vector's component, if the field is no vector.
  static constexpr int scalar = -1;

  Coordinates coordinates;
  Real east, north, curvature;

  EDDYLINE_HD bool isSphere() const { return coordinates == Coordinates::longitudeLatitude; }
  EDDYLINE_HD bool isOnAxis() const { return !isSphere() && curvature == 0; }
  EDDYLINE_HD int radial() const { return coordinates == Coordinates::aboutY ? 0 : 1; }
  EDDYLINE_HD Real radial(const Vector<Real>& v) const { return radial() == 0 ? v[0] : v[1]; }

  /// The component that component `c` turns into as the directions turn, or else `scalar`.
  EDDYLINE_HD int partnerOf(int c) const {
    const int first = isSphere() ? 0 : radial(), second = isSphere() ? 1 : 2;
    return c == first ? second : c == second ? first : scalar;
  }

  EDDYLINE_HD Vector<Real> gradient(int c, const Vector<Real>& own,
                                    const Slope<Real>& partner) const {
    const Real rate = isOnAxis() ? radial(partner.gradient) : curvature * partner.value;
    const Real turn = partnerOf(c) == scalar ? 0 : c < partnerOf(c) ? 0 - rate : rate;
    return {{multiplyAdd(own[0], east, isSphere() ? turn : Real{0}), own[1] * north,
             isSphere() ? own[2] : turn}};
  }

  EDDYLINE_HD Tensor<Real> gradient(const Vector<Real>& u, const Tensor<Real>& j) const {
    const auto either = [&](bool isFirst, int a, int b) {
      return Slope<Real>{isFirst ? u[a] : u[b],
                         {{isFirst ? j[a][0] : j[b][0], isFirst ? j[a][1] : j[b][1], 0}}};
    };
    return {{gradient(0, j[0], either(isSphere(), 1, 2)),
             gradient(1, j[1], either(isSphere(), 0, 2)),
             gradient(2, j[2], either(radial() == 0, 0, 1))}};
  }

  /// The Laplacian of component `c`. `second` has its second derivatives by x, y and z.
  EDDYLINE_HD Real laplacian(int c, const Slope<Real>& own, const Vector<Real>& second,
                             const Slope<Real>& partner) const {
    const Real flat = east * east * second[0] + north * north * second[1] + second[2];
    const bool turns = partnerOf(c) != scalar;
    if (isOnAxis())
      return flat + radial(second) * (turns ? Real(0.5) : 1);
    const Real spreading = isSphere() ? -north * own.gradient[1] : radial(own.gradient);
    const Real across = isSphere() ? (c == 0 ? -2 : 2) * east * partner.gradient[0] : 0;
    return flat + curvature * (spreading + (turns ? across - curvature * own.value : 0));
  }
};

} // namespace eddyline
