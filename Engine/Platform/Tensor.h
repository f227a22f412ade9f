// 3x3 matrices, and the eigenvalues that vortex criteria need.
#pragma once

#include "Platform/Real.h"

namespace eddyline {

/// Rows first: in a velocity gradient, `j[c][d]` is the derivative of component c along axis d.
template <class Real>
using Tensor = Values<Vector<Real>, 3>;

template <class Real>
EDDYLINE_HD Vector<Real> operator*(const Tensor<Real>& a, const Vector<Real>& v) {
  return {{dot(a[0], v), dot(a[1], v), dot(a[2], v)}};
}

template <class Real>
EDDYLINE_HD Tensor<Real> scaled(const Tensor<Real>& a, Real factor) {
  return {{a[0] * factor, a[1] * factor, a[2] * factor}};
}

template <class To, class From>
EDDYLINE_HD Tensor<To> converted(const Tensor<From>& a) {
  Tensor<To> result;
  EDDYLINE_UNROLL
  for (int i = 0; i < 9; ++i)
    result[i / 3][i % 3] = static_cast<To>(a[i / 3][i % 3]);
  return result;
}

template <class Real>
EDDYLINE_HD Vector<Real> column(const Tensor<Real>& a, int d) {
  return {{a[0][d], a[1][d], a[2][d]}};
}

template <class Real>
EDDYLINE_HD Real trace(const Tensor<Real>& a) {
  return a[0][0] + a[1][1] + a[2][2];
}

/// tr(AA).
template <class Real>
EDDYLINE_HD Real traceOfSquare(const Tensor<Real>& a) {
  const Vector<Real> diagonal{{a[0][0], a[1][1], a[2][2]}};
  const Vector<Real> upper{{a[0][1], a[0][2], a[1][2]}};
  const Vector<Real> lower{{a[1][0], a[2][0], a[2][1]}};
  return multiplyAdd(Real{2}, dot(upper, lower), dot(diagonal, diagonal));
}

template <class Real>
EDDYLINE_HD Real determinant(const Tensor<Real>& a) {
  return dot(a[0], cross(a[1], a[2]));
}

/// A + value I.
template <class Real>
EDDYLINE_HD Tensor<Real> plusDiagonal(Tensor<Real> a, Real value) {
  a[0][0] += value;
  a[1][1] += value;
  a[2][2] += value;
  return a;
}

template <class Real>
EDDYLINE_HD Vector<Real> curl(const Tensor<Real>& j) {
  return {{j[2][1] - j[1][2], j[0][2] - j[2][0], j[1][0] - j[0][1]}};
}

/// A tensor as `unit * scale.factor`, where the largest entry of `unit` is near 1.
template <class Real>
struct UnitTensor {
  Scale<Real> scale;
  Tensor<Real> unit;

  EDDYLINE_HD explicit UnitTensor(const Tensor<Real>& a)
      : scale(largestMagnitude(a[2], largestMagnitude(a[1], largestMagnitude(a[0])))),
        unit(scaled(a, scale.inverse)) {}

  /// Takes a quantity of the given degree in `unit` back to the tensor's own size.
  EDDYLINE_HD Real restore(Real value, int degree) const {
    EDDYLINE_UNROLL
    for (int i = 0; i < degree; ++i)
      value *= scale.factor;
    return value;
  }
};

/// The symmetric matrix with `entry(r, c)` in its upper triangle.
template <class Real, class F>
EDDYLINE_HD Tensor<Real> symmetric(F entry) {
  const Real xy = entry(0, 1);
  const Real xz = entry(0, 2);
  const Real yz = entry(1, 2);
  return {{{{entry(0, 0), xy, xz}}, {{xy, entry(1, 1), yz}}, {{xz, yz, entry(2, 2)}}}};
}

/// The middle eigenvalue of a symmetric matrix whose entries are at most near 1.
///
/// The roots of the characteristic cubic lose half their digits where two of them meet. So only the
/// isolated root comes from the cubic. Taking its part out of the matrix leaves eigenvalues 0 and
/// plus or minus half the gap between the other two, and that gap is a norm, which loses nothing.
template <class Real>
EDDYLINE_HD Real middleEigenvalue(const Tensor<Real>& m) {
  const Real mean = trace(m) * Real(1.0 / 3);
  const Tensor<Real> deviator = plusDiagonal(m, -mean);
  const Real spread = std::sqrt(traceOfSquare(deviator) * Real(1.0 / 6));
  const Tensor<Real> b = scaled(deviator, spread > Real(1e-17) ? 1 / spread : Real{0});

  // b has the cubic x^3 - 3x - det, whose isolated root lies between sqrt(3) and 2 in size.
  const Real det = determinant(b);
  const Real size = smaller(std::abs(det), Real{2});
  Real root = multiplyAdd(multiplyAdd(Real(-0.01335), size, Real(0.16045)), size, Real(1.73250));
  EDDYLINE_UNROLL
  for (int newton = 0; newton < (sizeof(Real) == 4 ? 1 : 3); ++newton)
    root = multiplyAdd(2 * root, root * root, size) / (3 * multiplyAdd(root, root, Real{-1}));
  const Real sign = det < 0 ? Real{-1} : Real{1};
  root *= sign;

  // The projector on that root's eigenvector is (bb + root b + (root^2 - 3) I) / (3 root^2 - 3).
  const Real weight = root / multiplyAdd(-2 * root, root, Real{2});
  const Real linear = multiplyAdd(weight, root, Real{1});
  const Real constant = multiplyAdd(weight, multiplyAdd(root, root, Real{-3}), root * Real(0.5));
  const Tensor<Real> rest =
      plusDiagonal(symmetric<Real>([&](int r, int c) {
                     return multiplyAdd(weight, dot(b[r], b[c]), linear * b[r][c]);
                   }),
                   constant);
  const Real halfGap = std::sqrt(traceOfSquare(rest) * Real(0.5));
  return multiplyAdd(spread, multiplyAdd(sign, halfGap, root * Real(-0.5)), mean);
}

/// The characteristic cubic x^3 + q x + r of a matrix's traceless part. It is in double for any
/// type of data, because the error of the roots is the square root of its rounding error.
struct Cubic {
  Tensor<double> traceless;
  double q;
  double r;

  EDDYLINE_HD explicit Cubic(const Tensor<double>& j)
      : traceless(plusDiagonal(j, -trace(j) / 3)), q(-traceOfSquare(traceless) / 2),
        r(-determinant(traceless)) {}

  /// Positive where two roots are complex.
  EDDYLINE_HD double discriminant() const { return q * q * q / 27 + r * r / 4; }

  struct Roots {
    double real;      ///< The one real root.
    double imaginary; ///< Size of the other two roots' imaginary part; 0 if they are real too.
  };

  EDDYLINE_HD Roots roots() const {
    // Within rounding of 0, the discriminant means a repeated real root, as in axisymmetric strain.
    const double delta = discriminant();
    if (!(delta > 1e-15 * r * r))
      return {0, 0};
    const double radical = std::sqrt(delta);
    const double s = std::cbrt(std::abs(r) / 2 + radical);
    const double t = -q / (3 * s);
    return {r < 0 ? s + t : -(s + t), 1.7320508075688772 * radical / (s * s + s * t + t * t)};
  }
};

/// The unit vector that a matrix of rank 2 takes to 0.
EDDYLINE_HD Vector<double> nullVector(const Tensor<double>& a) {
  Vector<double> best{};
  EDDYLINE_UNROLL
  for (int row = 0; row < 3; ++row) {
    const Vector<double> candidate = cross(a[row], a[(row + 1) % 3]);
    if (dot(candidate, candidate) > dot(best, best))
      best = candidate;
  }
  return normalised(best);
}

} // namespace eddyline
