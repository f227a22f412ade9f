// The quantities of a velocity field. To add one, write its struct and list it in Quantities.
#pragma once

#include "Grid/Fields.h"
#include "Platform/Tensor.h"

namespace eddyline {

/// The velocity and its gradient at one sample, in world axes.
template <class Real>
struct Flow {
  Vector<Real> u;
  Tensor<Real> j;
  int normal;            ///< The axis that a planar flow leaves out; 2 in a volume.
  double omegaFloor = 0; ///< What Omega adds to its divisor.
};

namespace quantity {

template <class Real>
using Scalar = Values<Real, 1>;

struct Gradient {
  static constexpr const char* name = "Gradient";
  template <class Real>
  EDDYLINE_HD static Values<Real, 9> of(const Flow<Real>& f) {
    return {{f.j[0][0], f.j[0][1], f.j[0][2], f.j[1][0], f.j[1][1], f.j[1][2], f.j[2][0], f.j[2][1],
             f.j[2][2]}};
  }
};

struct Divergence {
  static constexpr const char* name = "Divergence";
  template <class Real>
  EDDYLINE_HD static Scalar<Real> of(const Flow<Real>& f) {
    return {{trace(f.j)}};
  }
};

struct Vorticity {
  static constexpr const char* name = "Vorticity";
  template <class Real>
  EDDYLINE_HD static Vector<Real> of(const Flow<Real>& f) {
    return curl(f.j);
  }
};

struct VorticityMagnitude {
  static constexpr const char* name = "Vorticity Magnitude";
  template <class Real>
  EDDYLINE_HD static Scalar<Real> of(const Flow<Real>& f) {
    return {{norm(curl(f.j))}};
  }
};

struct Enstrophy {
  static constexpr const char* name = "Enstrophy";
  template <class Real>
  EDDYLINE_HD static Scalar<Real> of(const Flow<Real>& f) {
    const Vector<Real> w = curl(f.j);
    return {{dot(w, w * Real(0.5))}};
  }
};

struct Helicity {
  static constexpr const char* name = "Helicity";
  template <class Real>
  EDDYLINE_HD static Scalar<Real> of(const Flow<Real>& f) {
    const Scale<Real> speed(4 * largestMagnitude(f.u));
    return {{dot(f.u * speed.inverse, curl(f.j)) * speed.factor}};
  }
};

struct NormalizedHelicity {
  static constexpr const char* name = "Normalized Helicity";
  template <class Real>
  EDDYLINE_HD static Scalar<Real> of(const Flow<Real>& f) {
    const Real cosine = dot(normalised(f.u), normalised(curl(f.j)));
    return {{smaller(larger(cosine, Real{-1}), Real{1})}};
  }
};

struct StrainRate {
  static constexpr const char* name = "Strain Rate";
  template <class Real>
  EDDYLINE_HD static Scalar<Real> of(const Flow<Real>& f) {
    const UnitTensor<Real> s(
        symmetric<Real>([&](int r, int c) { return (f.j[r][c] + f.j[c][r]) * Real(0.5); }));
    return {{s.restore(std::sqrt(2 * traceOfSquare(s.unit)), 1)}};
  }
};

struct QCriterion {
  static constexpr const char* name = "Q Criterion";
  /// A faster formula, equal to of() wherever it is finite: that is, unless a product overflows.
  template <class Real>
  EDDYLINE_HD static Scalar<Real> quick(const Flow<Real>& f) {
    return {{traceOfSquare(f.j) * Real(-0.5)}};
  }
  template <class Real>
  EDDYLINE_HD static Scalar<Real> of(const Flow<Real>& f) {
    if (const Scalar<Real> q = quick(f); isFinite(q[0]))
      return q;
    const UnitTensor<Real> j(f.j);
    return {{j.restore(traceOfSquare(j.unit) * Real(-0.5), 2)}};
  }
};

struct SecondInvariant {
  static constexpr const char* name = "Second Invariant";
  template <class Real>
  EDDYLINE_HD static Scalar<Real> of(const Flow<Real>& f) {
    const UnitTensor<Real> j(f.j);
    const auto minor2 = [&](int a, int b) {
      return j.unit[a][a] * j.unit[b][b] - j.unit[a][b] * j.unit[b][a];
    };
    return {{j.restore(minor2(0, 1) + minor2(0, 2) + minor2(1, 2), 2)}};
  }
};

struct DeltaCriterion {
  static constexpr const char* name = "Delta Criterion";
  template <class Real>
  EDDYLINE_HD static Scalar<double> of(const Flow<Real>& f) {
    const UnitTensor<double> j(converted<double>(f.j));
    return {{j.restore(Cubic(j.unit).discriminant(), 6)}};
  }
};

struct Lambda2 {
  static constexpr const char* name = "Lambda2";
  template <class Real>
  EDDYLINE_HD static Scalar<Real> of(const Flow<Real>& f) {
    // SS + WW is the symmetric part of JJ.
    const UnitTensor<Real> j(f.j);
    const Tensor<Real> sum = symmetric<Real>([&](int r, int c) {
      const Real entry = dot(j.unit[r], column(j.unit, c));
      return r == c ? entry : (entry + dot(j.unit[c], column(j.unit, r))) * Real(0.5);
    });
    return {{j.restore(middleEigenvalue(sum), 2)}};
  }
};

struct SwirlingStrength {
  static constexpr const char* name = "Swirling Strength";
  template <class Real>
  EDDYLINE_HD_OUTLINE static Scalar<Real> of(Flow<Real> f) {
    const UnitTensor<double> j(converted<double>(f.j));
    return {{static_cast<Real>(j.restore(Cubic(j.unit).roots().imaginary, 1))}};
  }
};

struct Liutex {
  static constexpr const char* name = "Liutex";
  template <class Real>
  EDDYLINE_HD_OUTLINE static Vector<Real> of(Flow<Real> f) {
    const UnitTensor<double> j(converted<double>(f.j));
    const Cubic cubic(j.unit);
    const Cubic::Roots roots = cubic.roots();
    if (roots.imaginary == 0)
      return {};
    const Vector<double> axis = nullVector(plusDiagonal(cubic.traceless, -roots.real));
    const double along = dot(curl(j.unit), axis);
    // a - sqrt(a^2 - b^2) without cancellation. Only rounding can make b larger than a.
    const double b = 2 * roots.imaginary;
    const double a = larger(std::abs(along), b);
    const double strength = b * b / (a + std::sqrt((a - b) * (a + b)));
    const Vector<double> r = axis * j.restore(along < 0 ? -strength : strength, 1);
    return {{static_cast<Real>(r[0]), static_cast<Real>(r[1]), static_cast<Real>(r[2])}};
  }
};

struct OkuboWeiss {
  static constexpr const char* name = "Okubo-Weiss";
  template <class Real>
  EDDYLINE_HD static Scalar<Real> of(const Flow<Real>& f) {
    const UnitTensor<Real> j(f.j);
    const auto inPlane = [&](int a, int b) {
      const Real stretch = j.unit[a][a] - j.unit[b][b];
      return stretch * stretch + 4 * j.unit[a][b] * j.unit[b][a];
    };
    const Real yz = inPlane(1, 2);
    const Real xz = inPlane(0, 2);
    const Real xy = inPlane(0, 1);
    return {{j.restore(f.normal == 0 ? yz : f.normal == 1 ? xz : xy, 2)}};
  }
};

struct LiutexMagnitude {
  static constexpr const char* name = "Liutex Magnitude";
  template <class Real>
  EDDYLINE_HD static Scalar<Real> of(const Flow<Real>& f) {
    return {{norm(Liutex::of(f))}};
  }
};

struct ThirdInvariant {
  static constexpr const char* name = "Third Invariant";
  template <class Real>
  EDDYLINE_HD static Scalar<Real> of(const Flow<Real>& f) {
    const UnitTensor<Real> j(f.j);
    return {{j.restore(0 - determinant(j.unit), 3)}};
  }
};

struct Omega {
  static constexpr const char* name = "Omega";
  template <class Real>
  EDDYLINE_HD static Scalar<Real> of(const Flow<Real>& f) {
    const UnitTensor<Real> j(f.j);
    const Vector<Real> w = curl(j.unit);
    const Real both =
        dot(j.unit[0], j.unit[0]) + dot(j.unit[1], j.unit[1]) + dot(j.unit[2], j.unit[2]);
    const double divisor = both + f.omegaFloor * j.scale.inverse * j.scale.inverse;
    return {{divisor > 0 ? smaller(static_cast<Real>(dot(w, w) / 2 / divisor), Real{1}) : 0}};
  }
};

struct NormalVorticity {
  static constexpr const char* name = "Normal Vorticity";
  template <class Real>
  EDDYLINE_HD static Scalar<Real> of(const Flow<Real>& f) {
    const Vector<Real> w = curl(f.j);
    return {{f.normal == 0 ? w[0] : f.normal == 1 ? w[1] : w[2]}};
  }
};

} // namespace quantity

using Quantities = FieldList<
    quantity::Gradient, quantity::Divergence, quantity::Vorticity, quantity::VorticityMagnitude,
    quantity::Enstrophy, quantity::Helicity, quantity::NormalizedHelicity, quantity::StrainRate,
    quantity::QCriterion, quantity::SecondInvariant, quantity::DeltaCriterion, quantity::Lambda2,
    quantity::SwirlingStrength, quantity::Liutex, quantity::OkuboWeiss, quantity::LiutexMagnitude,
    quantity::ThirdInvariant, quantity::Omega, quantity::NormalVorticity>;

/// What a quantity returns for a flow in `Real`.
template <class Quantity, class Real>
struct QuantityResult {
  using Type = decltype(Quantity::of(Flow<Real>{}));
  using Value = std::remove_extent_t<decltype(Type::at)>;
  static constexpr int components = sizeof(Type) / sizeof(Value);
};

} // namespace eddyline
