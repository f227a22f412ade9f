// The benchmarks' curvilinear grid.
#pragma once

#include "Measure.h"

namespace eddyline::benchmark {

/// Waves shift each coordinate by up to three samples.
inline float warped(Index3 at, int c) {
  static const std::array<float, 64> sine = [] {
    std::array<float, 64> table{};
    for (std::size_t i = 0; i < table.size(); ++i)
      table[i] = static_cast<float>(std::sin(static_cast<double>(i) * M_PI / 32));
    return table;
  }();
  return static_cast<float>(at[c]) +
         3 * sine[at[(c + 1) % 3] & 63] * sine[(at[(c + 2) % 3] + 9) & 63];
}

/// Compares `result(at, c)` with vorticity and Q on that grid, along the diagonal. The chain rule
/// is solved by Cramer's rule.
template <class F>
void checkWarped(const RandomFlow& flow, F result) {
  const auto determinant = [](const RandomFlow::Gradient& m) {
    double sum = 0;
    for (int i = 0; i < 3; ++i)
      sum +=
          m[0][i] * (m[1][(i + 1) % 3] * m[2][(i + 2) % 3] - m[1][(i + 2) % 3] * m[2][(i + 1) % 3]);
    return sum;
  };
  for (Index3 at = Index3::filled(1); at[0] < flow.size - 1; at = at + Index3::filled(1)) {
    RandomFlow::Gradient tangents{}, j{};
    for (int i = 0; i < 9; ++i)
      tangents[i / 3][i % 3] = (double{warped(at + Index3::along(i % 3, 1), i / 3)} -
                                warped(at - Index3::along(i % 3, 1), i / 3)) /
                               2;
    for (int i = 0; i < 9; ++i) {
      RandomFlow::Gradient replaced = tangents;
      replaced[i % 3] = flow.gradient(at, 2)[i / 3];
      j[i / 3][i % 3] = determinant(replaced) / determinant(tangents);
    }
    for (int c = 0; c < 4; ++c)
      if (!(std::abs(result(at, c) - RandomFlow::vorticityAndQ(j)[c]) < 1e-5))
        fail("Wrong result on the warped grid, at ", at[0], " along the diagonal: ", result(at, c));
  }
}

} // namespace eddyline::benchmark
