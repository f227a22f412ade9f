// Sums into a table of doubles, from items that each know their entry.
#pragma once

#include "Grid/HostContext.h"
#include "Platform/Real.h"

namespace eddyline {

/// One worker's way into a copy of the table. It sums what goes to one entry in a row, so that a
/// crowded entry takes few atomic additions.
template <int N>
struct TallyAdder {
  double* table;
  std::int64_t entry = -1;
  Values<double, N> sums = {};

  EDDYLINE_HD void operator()(std::int64_t to, const Values<double, N>& values) {
    if (to != entry)
      flush();
    entry = to;
    for (int i = 0; i < N; ++i)
      sums[i] += values[i];
  }

  EDDYLINE_HD void flush() {
    for (int i = 0; i < N && entry >= 0; ++i) {
#ifdef __CUDA_ARCH__
      atomicAdd(table + entry * N + i, sums[i]);
#else
      table[entry * N + i] += sums[i];
#endif
    }
    sums = {};
  }
};

/// What the copies of a table may take. Those of a GPU fit its second cache.
inline constexpr std::size_t tallyBytes = 24 * mebibyte;

/// Calls `visit(i, add)` for each i below `count`, where `add(entry, values)` adds `N` values to
/// one of so many `entries`. Returns the table. The order of its sums varies on a GPU.
template <int N, class Context, class F>
Buffer<double> tally(const Context& context, std::int64_t count, std::int64_t entries, F visit) {
  constexpr bool isHost = std::is_same_v<Context, HostContext>;
  const std::int64_t size = entries * N;
  std::int64_t copies = std::clamp<std::int64_t>(
      std::min<std::int64_t>((isHost ? 16 : 1) * tallyBytes / sizeof(double), count) / size, 1,
      128);
  std::int64_t workers = std::min<std::int64_t>(count, 1 << 19);
  if constexpr (isHost)
    workers = copies = std::min<std::int64_t>(copies, context.threads());

  const auto all = context.template allocate<double>(copies * size);
  double* const tables = all.data();
  context.clear(tables, all.size());
  context.forEach(workers, [=] EDDYLINE_LAMBDA(std::int64_t worker) {
    TallyAdder<N> add{tables + (isHost ? worker : worker / 32 % copies) * size};
    // A CPU's thread takes items that lie together, and a warp of a GPU does.
    const std::int64_t end = isHost ? count * (worker + 1) / workers : count;
    for (std::int64_t i = isHost ? count * worker / workers : worker; i < end;
         i += isHost ? 1 : workers)
      visit(i, add);
    add.flush();
  });
  Buffer<double> table = context.template allocate<double>(size);
  double* const sums = table.data();
  context.forEach(size, [=] EDDYLINE_LAMBDA(std::int64_t i) {
    sums[i] = 0;
    for (std::int64_t copy = 0; copy < copies; ++copy)
      sums[i] += tables[copy * size + i];
  });
  return table;
}

} // namespace eddyline
