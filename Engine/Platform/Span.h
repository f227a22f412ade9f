#pragma once

#include "Platform/Tensor.h"

namespace eddyline {

/// The line, plane or volume that the rows of a tensor span. Rows of zeros are left out.
struct Span {
  /// The dual basis: row a lies in the span, and gives a vector's coefficient of spanning row a.
  Tensor<double> dual;
  double squareness; ///< 1 if the rows are at right angles, and 0 if one depends on the others.
};

EDDYLINE_HD_OUTLINE Span spanOf(const Tensor<double>& rows) {
  const Tensor<double> unit{{normalised(rows[0]), normalised(rows[1]), normalised(rows[2])}};
  const Tensor<double> cosines =
      symmetric<double>([&](int a, int b) { return a == b ? 1 : dot(unit[a], unit[b]); });
  const double det = determinant(cosines);
  Span span{{}, det > 0 ? std::sqrt(det) : 0};
  for (int a = 0; a < 3; ++a) {
    const Vector<double> mix = cross(cosines[(a + 1) % 3], cosines[(a + 2) % 3]);
    if (const double length = dot(unit[a], rows[a]); det > 0 && length > 0)
      span.dual[a] =
          (unit[0] * mix[0] + unit[1] * mix[1] + unit[2] * mix[2]) * (1 / (det * length));
  }
  return span;
}

} // namespace eddyline
