// Floating-point helpers for stencils.
//
// Stencil code is compiled with contraction off, so each expression rounds the same way wherever
// the compiler inlines or vectorises it. That keeps results independent of a sample's place in its
// block, and equal between CPUs.
#pragma once

#include "Index/Portable.h"

#include <cmath>
#include <type_traits>

namespace eddyline {

/// a * b + c: fused on the GPU, and two operations on CPUs, not all of which can fuse.
template <class A, class B, class C>
EDDYLINE_HD C multiplyAdd(const A& a, const B& b, const C& c) {
#ifdef __CUDA_ARCH__
  return fma(a, b, c);
#else
  return a * b + c;
#endif
}

template <class Real>
EDDYLINE_HD bool isFinite(Real value) {
  return value - value == 0; // NOLINT(misc-redundant-expression): vectorises, unlike std::isfinite
}

/// The larger of `bound`, which is not negative, and the magnitude of `value`.
template <class Real>
EDDYLINE_HD Real largerMagnitude(Real bound, Real value) {
#ifdef __CUDA_ARCH__
  return fmax(bound, fabs(value));
#else
  return larger(bound, std::abs(value));
#endif
}

/// A power of two near a magnitude, and its inverse. Scaling by either is exact, and keeps
/// products from overflowing or vanishing on their way to a result that fits.
template <class Real>
struct Scale {
  Real factor;
  Real inverse;

  EDDYLINE_HD explicit Scale(Real magnitude) {
    using Bits = std::conditional_t<sizeof(Real) == 4, std::int32_t, std::int64_t>;
    constexpr int shift = sizeof(Real) == 4 ? 23 : 52;
    constexpr Bits bias = sizeof(Real) == 4 ? 127 : 1023;
    const Bits exponent = smaller(larger(bitCast<Bits>(magnitude) >> shift, Bits{1}), 2 * bias - 1);
    factor = bitCast<Real>(exponent << shift);
    inverse = bitCast<Real>((2 * bias - exponent) << shift);
  }
};

/// `N` values that are loaded, stored and returned together.
template <class T, int N>
struct Values {
  T at[N];

  EDDYLINE_HD T& operator[](int i) { return at[i]; }
  EDDYLINE_HD const T& operator[](int i) const { return at[i]; }
};

template <class Real>
using Vector = Values<Real, 3>;

template <class Real>
EDDYLINE_HD Real dot(const Vector<Real>& a, const Vector<Real>& b) {
  return multiplyAdd(a[2], b[2], multiplyAdd(a[1], b[1], a[0] * b[0]));
}

template <class Real>
EDDYLINE_HD Vector<Real> cross(const Vector<Real>& a, const Vector<Real>& b) {
  return {{a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]}};
}

template <class Real>
EDDYLINE_HD Vector<Real> operator*(const Vector<Real>& a, Real factor) {
  return {{a[0] * factor, a[1] * factor, a[2] * factor}};
}

template <class Real>
EDDYLINE_HD Vector<Real> operator+(const Vector<Real>& a, const Vector<Real>& b) {
  return {{a[0] + b[0], a[1] + b[1], a[2] + b[2]}};
}

template <class Real>
EDDYLINE_HD Vector<Real> operator-(const Vector<Real>& a, const Vector<Real>& b) {
  return {{a[0] - b[0], a[1] - b[1], a[2] - b[2]}};
}

template <class Real>
EDDYLINE_HD Real largestMagnitude(const Vector<Real>& a, Real bound = 0) {
  return largerMagnitude(largerMagnitude(largerMagnitude(bound, a[0]), a[1]), a[2]);
}

template <class Real>
EDDYLINE_HD Real norm(const Vector<Real>& a) {
  const Scale<Real> scale(largestMagnitude(a));
  const Vector<Real> scaled = a * scale.inverse;
  return std::sqrt(dot(scaled, scaled)) * scale.factor;
}

/// `a` scaled to length 1, or the zero vector if `a` is zero.
template <class Real>
EDDYLINE_HD Vector<Real> normalised(const Vector<Real>& a) {
  const Vector<Real> scaled = a * Scale<Real>(largestMagnitude(a)).inverse;
  const Real square = dot(scaled, scaled);
  return scaled * (square > 0 ? 1 / std::sqrt(square) : Real{0});
}

} // namespace eddyline
