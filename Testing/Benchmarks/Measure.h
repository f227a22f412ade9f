// What all benchmarks share: the data, the check of results, and how figures are taken and printed.
#pragma once

#include "Grid/Error.h"
#include "Grid/Threads.h"
#include "Index/CartesianExtent.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <iostream>
#include <vector>

namespace eddyline::benchmark {

/// Prints one figure for benchmark.py.
inline void record(const std::string& name, double value) {
  std::cout << "figure " << name << ' ' << value << std::endl;
}

template <class F>
double milliseconds(F work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

/// The median of what `measure()` returns, after one call to warm up.
template <class F>
double median(int runs, F measure) {
  measure();
  std::vector<double> values(runs);
  std::generate(values.begin(), values.end(), measure);
  std::nth_element(values.begin(), values.begin() + runs / 2, values.end());
  return values[runs / 2];
}

EDDYLINE_HD std::uint32_t scramble(std::uint32_t bits) {
  bits = (bits ^ bits >> 16) * 0x7feb352dU;
  bits = (bits ^ bits >> 15) * 0x846ca68bU;
  return bits ^ bits >> 16;
}

/// A random velocity field that can be asked for any sample, so results can be checked anywhere.
struct RandomFlow {
  int size;
  std::uint32_t seed = 1;

  EDDYLINE_HD float operator()(Index3 at, int c) const {
    const std::uint32_t bits =
        scramble(scramble(at[2] * 65536U + at[1] + seed * 0x9e3779b9U) + 3 * at[0] + c);
    return static_cast<float>(bits >> 8) * 0x1p-24F;
  }

  /// A spherical shell that holds a tenth of the cube.
  EDDYLINE_HD bool inShell(Index3 at) const {
    double square = 0;
    for (int axis = 0; axis < 3; ++axis)
      square += (at[axis] + 0.5 - size / 2.0) * (at[axis] + 0.5 - size / 2.0);
    return square < 0.45 * 0.45 * size * size && square >= 0.40668 * 0.40668 * size * size;
  }

  /// Outside of balls of radius 12, one at a random place in each cube of 42, which hold a tenth.
  bool betweenBalls(Index3 at) const {
    const std::uint32_t cube = scramble(at[0] / 42 + 64 * (at[1] / 42) + 4096 * (at[2] / 42));
    int square = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const int away = at[axis] % 42 - 12 - static_cast<int>((cube >> 8 * axis & 255) % 18);
      square += away * away;
    }
    return square > 144;
  }

  /// Seven tenths of the samples, at random.
  bool inPores(Index3 at) const { return RandomFlow{size, 0}(at, 0) > 0.3F; }

  using Mask = bool (RandomFlow::*)(Index3) const;

  template <class T>
  void fill(const Extent3& box, T* tuples) const {
    const Extent3 lines = box.lineStarts();
    parallelFor(box.count() > 100000 ? omp_get_max_threads() : 1, lines.count(),
                [&](std::int64_t line) {
                  T* next = tuples + 3 * line * box.size(0);
                  for (Index3 at = lines.point(line); at[0] < box.hi[0]; ++at[0])
                    for (int c = 0; c < 3; ++c)
                      *next++ = (*this)(at, c);
                });
  }

  using Gradient = std::array<std::array<double, 3>, 3>;

  /// From the textbook's central weights for order 2 or 8.
  Gradient gradient(Index3 at, int order) const {
    const std::vector<double> weights =
        order == 2 ? std::vector{0.5} : std::vector{4.0 / 5, -1.0 / 5, 4.0 / 105, -1.0 / 280};
    Gradient j{};
    for (int i = 0; i < 9; ++i)
      for (int k = 1; k <= order / 2; ++k) {
        const Index3 step = Index3::along(i % 3, k);
        j[i / 3][i % 3] += weights[k - 1] * ((*this)(at + step, i / 3) - (*this)(at - step, i / 3));
      }
    return j;
  }

  std::array<double, 4> vorticityAndQ(Index3 at, int order) const {
    return vorticityAndQ(gradient(at, order));
  }

  static std::array<double, 4> vorticityAndQ(const Gradient& j) {
    double q = 0;
    for (int i = 0; i < 9; ++i)
      q -= j[i / 3][i % 3] * j[i % 3][i / 3] / 2;
    return {j[2][1] - j[1][2], j[0][2] - j[2][0], j[1][0] - j[0][1], q};
  }

  /// Compares `result(at)` with the first component under a Gaussian of sigma 2, at some samples.
  template <class F>
  void checkGaussian(F result) const {
    for (std::uint32_t draw = 0; draw < 300;) {
      const Index3 at =
          Index3::generate([&](int) { return 8 + int(scramble(++draw) % (size - 16)); });
      double sum = 0;
      double weights = 0;
      Extent3::at({}).grow(8).forEach([&](Index3 way) {
        const double weight =
            std::exp(-(way[0] * way[0] + way[1] * way[1] + way[2] * way[2]) / 8.0);
        sum += weight * (*this)(at + way, 0);
        weights += weight;
      });
      if (!(std::abs(result(at) - sum / weights) < 1e-5))
        fail("Wrong Gaussian at ", at[0], ",", at[1], ",", at[2], ": ", result(at));
    }
  }

  /// The same for its median, along the cube's diagonal.
  template <class F>
  void checkMedian(int radius, F result) const {
    for (int i = radius; i < size - radius; ++i) {
      std::vector<float> window;
      Extent3::at(Index3::filled(i)).grow(radius).forEach([&](Index3 at) {
        window.push_back((*this)(at, 0));
      });
      std::sort(window.begin(), window.end());
      if (result(Index3::filled(i)) != window[window.size() / 2])
        fail("Wrong median at ", i, " along the diagonal.");
    }
  }

  /// Compares `result(at, c)` with component c of vorticity and Q, from `first` on, at random
  /// interior samples.
  template <class F>
  void check(int order, Mask mask, int first, F result) const {
    for (std::uint32_t checked = 0, draw = 0; checked < 500;) {
      const Index3 at =
          Index3::generate([&](int) { return 4 + int(scramble(++draw) % (size - 8)); });
      bool interior = mask == nullptr || (this->*mask)(at);
      for (int face = 0; face < 6 && mask != nullptr; ++face)
        interior = interior && (this->*mask)(at + Index3::along(face / 2, face % 2 * 2 - 1));
      checked += interior ? 1 : 0;
      for (int c = first; c < 4 && interior; ++c)
        if (!(std::abs(result(at, c) - vorticityAndQ(at, order)[c]) < 1e-5))
          fail("Wrong result at ", at[0], ",", at[1], ",", at[2], ": ", result(at, c));
    }
  }
};

} // namespace eddyline::benchmark
