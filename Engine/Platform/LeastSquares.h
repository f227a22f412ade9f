#pragma once

#include "Platform/Real.h"

namespace eddyline {

/// The normal equations of a weighted fit of up to `Most` unknowns, solved by Cholesky's method.
template <int Most>
class LeastSquares {
public:
  using Terms = Values<double, Most>;

  EDDYLINE_HD explicit LeastSquares(int unknowns = Most) : size_(unknowns) {}

  EDDYLINE_HD void add(const Terms& terms, double weight) {
    // With up to three unknowns, adding the unused terms is quicker than testing for them.
    for (int r = 0; r < Most && (Most <= 3 || r < size_); ++r)
      for (int c = 0; c <= r; ++c)
        at(r, c) += weight * terms[r] * terms[c];
  }

  /// Before factor(), the mean of the diagonal.
  EDDYLINE_HD double meanSquare() const {
    double sum = 0;
    for (int r = 0; r < Most && r < size_; ++r)
      sum += at(r, r);
    return sum / size_;
  }

  /// Call it after the last add(). Returns the determinant of the matrix over `unit`; or 0 if less
  /// than the share `least` of some term's squares is independent of the terms before it.
  EDDYLINE_HD double factor(double unit = 1, double least = 1e-14) {
    double determinant = 1;
    for (int r = 0; r < Most && r < size_; ++r) {
      double rest = at(r, r);
      for (int c = 0; c < r; ++c) {
        for (int k = 0; k < c; ++k)
          at(r, c) -= at(r, k) * at(c, k);
        at(r, c) *= at(c, c);
        rest -= at(r, c) * at(r, c);
      }
      if (!(rest > least * at(r, r)))
        return 0;
      determinant *= rest / unit;
      at(r, r) = 1 / std::sqrt(rest);
    }
    return determinant;
  }

  /// After factor(), the terms in a basis in which the matrix is the identity.
  EDDYLINE_HD Terms whiten(const Terms& terms) const {
    Terms x{};
    for (int r = 0; r < Most && r < size_; ++r) {
      double rest = terms[r];
      for (int c = 0; c < r; ++c)
        rest -= at(r, c) * x[c];
      x[r] = rest * at(r, r);
    }
    return x;
  }

  /// After factor(), the inverse of the matrix times `sums`.
  EDDYLINE_HD Terms solve(const Terms& sums) const {
    Terms x = whiten(sums);
    for (int r = Most - 1; r >= 0; --r) {
      for (int c = r + 1; c < Most && c < size_; ++c)
        x[r] -= at(c, r) * x[c];
      x[r] *= at(r, r);
    }
    return x;
  }

private:
  EDDYLINE_HD double& at(int r, int c) { return lower_[r * (r + 1) / 2 + c]; }
  EDDYLINE_HD double at(int r, int c) const { return lower_[r * (r + 1) / 2 + c]; }

  int size_;
  double lower_[Most * (Most + 1) / 2] = {}; ///< Once factored, the diagonal is inverted.
};

} // namespace eddyline
