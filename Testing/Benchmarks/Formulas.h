// The formulas that are timed, and their values.
#pragma once

#include "Measure.h"

namespace eddyline::benchmark {

inline constexpr const char* dissipationFormula =
    "_J = grad(u); _S = (_J + transpose(_J)) / 2; Result = 2 * 1.5e-5 * trace(_S @ _S)";
inline constexpr const char* qFormula = "_J = grad(u); -trace(_J @ _J) / 2";

/// Twenty operations on a, b and c. cpu_peers.py has it too.
inline constexpr const char* pointwiseFormula =
    "sqrt(a*a + b*b + c*c) * (a - b) / (a + b + c + 1) + (a*b - c) * (b*c - a) - a*c";

/// These compare `result(at)` along the cube's diagonal.
template <class F>
void checkDissipation(const RandomFlow& flow, F result) {
  for (int i = 1; i < flow.size - 1; ++i) {
    const RandomFlow::Gradient j = flow.gradient(Index3::filled(i), 2);
    double sum = 0;
    for (int k = 0; k < 9; ++k)
      sum += std::pow(j[k / 3][k % 3] + j[k % 3][k / 3], 2) / 4;
    if (!(std::abs(result(Index3::filled(i)) / 3e-5 - sum) < 1e-5))
      fail("Wrong dissipation at ", i, " along the diagonal.");
  }
}

template <class F>
void checkPointwise(const RandomFlow& flow, F result) {
  for (int i = 0; i < flow.size; ++i) {
    const Index3 at = Index3::filled(i);
    const double a = flow(at, 0), b = flow(at, 1), c = flow(at, 2);
    if (!(std::abs(std::hypot(a, b, c) * (a - b) / (a + b + c + 1) + (a * b - c) * (b * c - a) -
                   a * c - result(at)) < 1e-5))
      fail("Wrong formula at ", i, " along the diagonal.");
  }
}

} // namespace eddyline::benchmark
