// The CPU's counterparts of Grid/DeviceAlgorithms.cuh.
#pragma once

#include "Grid/HostContext.h"

#include <numeric>

namespace eddyline {

template <class T>
void sort(const HostContext&, T* items, std::int64_t count) {
  std::sort(items, items + count);
}

template <class T>
void exclusiveSum(const HostContext& context, T* items, std::int64_t count) {
  constexpr std::int64_t each = 1 << 16;
  const auto scan = [](T* first, T* end, T sum) {
    for (; first != end; ++first)
      sum += std::exchange(*first, sum);
  };
  std::vector<T> sums(ceilDiv(count, each));
  const auto parts = static_cast<std::int64_t>(sums.size());
  context.forEach(std::max<std::int64_t>(parts - 1, 0), [&](std::int64_t part) {
    sums[part] = std::accumulate(items + part * each, items + (part + 1) * each, T{});
  });
  scan(sums.data(), sums.data() + parts, T{});
  context.forEach(parts, [&](std::int64_t part) {
    scan(items + part * each, items + std::min(count, (part + 1) * each), sums[part]);
  });
}

/// Combines `value(i)` for each i below `count`, in an order that depends on `count` alone.
template <class T, class Combine, class F>
T reduce(const HostContext& context, std::int64_t count, T neutral, Combine combine, F value) {
  constexpr std::int64_t each = 4096;
  const Buffer<T> parts = context.allocate<T>(ceilDiv(count, each));
  context.forEach(static_cast<std::int64_t>(parts.size()), [&](std::int64_t part) {
    T sum = neutral;
    for (std::int64_t i = part * each; i < std::min(count, (part + 1) * each); ++i)
      sum = combine(sum, value(i));
    parts.data()[part] = sum;
  });
  return std::accumulate(parts.data(), parts.data() + parts.size(), neutral, combine);
}

/// Calls `visit(i, add)` for each i below `count`, where `add(bin, weight)` adds to `bins`.
template <int Bins, class F>
void histogram(const HostContext& context, std::int64_t count, F visit, std::uint64_t* bins) {
  std::vector<std::uint64_t> parts(std::size_t{Bins} * context.threads());
  context.forEach(context.threads(), [&](std::int64_t part) {
    const auto add = [own = &parts[part * Bins]](int bin, std::uint64_t weight) {
      own[bin] += weight;
    };
    for (std::int64_t i = count * part / context.threads();
         i < count * (part + 1) / context.threads(); ++i)
      visit(i, add);
  });
  for (std::size_t i = 0; i < parts.size(); ++i)
    bins[i % Bins] += parts[i];
}

} // namespace eddyline
