#include "Platform/Extremes.h"

#include "Grid/Threads.h"
#include "Platform/Vectorised.h"

namespace eddyline {
namespace {

/// Widens the extremes of each of some interleaved components. Each place in a stretch of whole
/// tuples has its own lowest and highest value, so that the loop over a stretch vectorises.
template <class Real, class T>
void widen(const T* values, std::int64_t count, int components, ExtremesOf<Real>* each) {
  constexpr int mostLanes = 72, atOnce = 4;
  const int lanes = components == 9 ? mostLanes : mostLanes / 3;
  std::int64_t done = 0;
  if (lanes % components == 0) {
    Real low[mostLanes], high[mostLanes];
    std::fill_n(low, lanes, INFINITY);
    std::fill_n(high, lanes, -INFINITY);
    for (; done + atOnce * lanes <= count; done += atOnce * lanes)
      for (int first = 0; first < lanes; first += mostLanes / 3) {
#pragma omp simd
        for (int i = first; i < first + mostLanes / 3; ++i)
          for (int k = 0; k < atOnce; ++k) {
            low[i] = smaller(low[i], static_cast<Real>(values[done + k * lanes + i]));
            high[i] = larger(high[i], static_cast<Real>(values[done + k * lanes + i]));
          }
      }
    // Only the loop below finds the finite extremes among infinite values.
    if (std::count(low, low + lanes, -INFINITY) + std::count(high, high + lanes, INFINITY) > 0)
      done = 0;
    for (int i = 0; i < lanes && done > 0; ++i)
      each[i % components].add({low[i], high[i], low[i], high[i]});
  }
  for (; done < count; done += components)
    for (int c = 0; c < components; ++c)
      each[c].add(static_cast<Real>(values[done + c]));
}

template <class T>
void addExtremesOf(const T* values, int components, std::int64_t count, Extremes* shared) {
  std::vector<ExtremesOf<std::conditional_t<std::is_same_v<T, float>, float, double>>> each(
      components);
  Extremes magnitudes;
  constexpr std::int64_t atOnce = 2304; // Tuples that stay in the cache for their magnitudes.
  for (std::int64_t first = 0; first < count; first += atOnce) {
    const T* const tuples = values + first * components;
    const std::int64_t length = std::min(atOnce, count - first);
    widen(tuples, length * components, components, each.data());
    if (components == 1)
      continue;
    double squares[atOnce];
    const auto sumSquares = [&](auto size) {
      for (std::int64_t i = 0; i < length; ++i) {
        double sum = 0;
        for (int c = 0; c < size; ++c)
          sum += static_cast<double>(tuples[i * size + c]) * tuples[i * size + c];
        squares[i] = sum;
      }
    };
    components == 3 ? sumSquares(std::integral_constant<int, 3>{}) : sumSquares(components);
    widen(squares, length, 1, &magnitudes);
  }
  for (int c = 0; c < components; ++c)
    each[c].addTo(shared[c]);
  magnitudes.addTo(shared[components]);
}

} // namespace

void addExtremes(FieldType type, const std::byte* tuples, std::int64_t count, Extremes* shared) {
  withScalar(type.type, [&](auto zero) {
    using T = decltype(zero);
    const auto add = [&] {
      addExtremesOf(reinterpret_cast<const T*>(tuples), type.components, count, shared);
    };
    if constexpr (std::is_floating_point_v<T>)
      vectorised(add);
    else
      add();
  });
}

std::vector<Extremes> findExtremes(FieldType type, const std::byte* tuples, std::int64_t count,
                                   int threads, const std::uint8_t* flags, std::uint8_t skipped) {
  std::vector<Extremes> found(type.components + 1);
  const auto size = static_cast<std::int64_t>(type.sampleBytes());
  const auto each = ceilDiv<std::int64_t>(256 << 10, size);
  parallelFor(threads, ceilDiv(count, each), [&](std::int64_t part) {
    const std::int64_t first = part * each, end = std::min(first + each, count);
    if (flags == nullptr)
      return addExtremes(type, tuples + first * size, end - first, found.data());
    std::vector<std::byte> kept;
    kept.reserve((end - first) * size);
    const auto isSkipped = [&](std::uint8_t flag) { return (flag & skipped) != 0; };
    for (const std::uint8_t* from = flags + first; from != flags + end;) {
      const std::uint8_t* const to = std::find_if(from, flags + end, isSkipped);
      kept.insert(kept.end(), tuples + (from - flags) * size, tuples + (to - flags) * size);
      from = std::find_if_not(to, flags + end, isSkipped);
    }
    addExtremes(type, kept.data(), static_cast<std::int64_t>(kept.size()) / size, found.data());
  });
  return found;
}

} // namespace eddyline
