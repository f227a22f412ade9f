// The sink for work that may read any sample, such as particles. Every rank holds all samples in
// one dense array, and works on a share of the items.
#pragma once

#include "Run/Run.h"

namespace eddyline {

/// Collective. Gives a dense array in a context the entries that the other ranks have written.
template <class Context, class T, class F>
void completeDense(Run& run, const Context& context, T* array, std::int64_t size, F isWritten) {
  constexpr std::int64_t atOnce = 1 << 20; // So the copies take little memory.
  for (std::int64_t first = 0; first < size && run.ranks().size() > 1; first += atOnce) {
    std::vector<T> part = context.download(array + first, std::min(atOnce, size - first)), entries;
    std::vector<int> places;
    for (int place = 0; place < static_cast<int>(part.size()); ++place)
      if (isWritten(part[place]))
        entries.push_back(part[places.emplace_back(place)]);
    places = run.concatenate(std::move(places));
    entries = run.concatenate(std::move(entries));
    for (std::size_t i = 0; i < places.size(); ++i)
      part[places[i]] = entries[i];
    context.copy(array + first, part.data(), part.size());
    context.synchronise();
    Heartbeat::beat();
  }
}

/// Items that are dealt out evenly to the ranks. The first rank gets the results of all.
class DealtItems {
public:
  const std::int64_t first, count; ///< This rank's items.
  const std::int64_t tuples;       ///< How many items' results this rank needs room for.

  DealtItems(Run& run, std::int64_t total)
      : first(total * run.ranks().rank() / run.ranks().size()),
        count(total * (run.ranks().rank() + 1) / run.ranks().size() - first),
        tuples(run.ranks().rank() == 0 ? total : count), run_(run) {}

  /// Collective. Takes each of this rank's items through `iterations`, as `share` of what is left
  /// to do. `launch(firstItem, endItem, firstIteration, iterations)` gets as much as takes a
  /// moment, and the ranks meet after each launch, so that an abort on one ends the run on all.
  template <class F>
  void iterate(int iterations, double share, F launch) const {
    constexpr int inOneLaunch = 256;
    const std::int64_t itemsAtOnce =
        (run_.computesOnGpu() ? std::int64_t{1} << 31 : std::int64_t{run_.threads()} << 21) /
        std::min(iterations, inOneLaunch);
    const auto parts = run_.combine(ceilDiv(count, itemsAtOnce), larger<std::int64_t>);
    double left = 1.0 * ceilDiv(iterations, inOneLaunch) * parts / share;
    for (int done = 0; done < iterations; done += inOneLaunch)
      for (std::int64_t part = 0; part < parts; ++part) {
        launch(count * part / parts, count * (part + 1) / parts, done,
               std::min(inOneLaunch, iterations - done));
        run_.advance(1 / left--);
        run_.ranks().checkpoint();
      }
  }

  /// Collective. `write(arrays)` copies a tuple for each of this rank's items to arrays on the
  /// host. Returns the arrays for all items on the first rank, and none on the others.
  template <class F>
  std::vector<ResultArray> collect(const std::vector<FieldSpec>& specs, F write) const {
    std::vector<ResultArray> arrays;
    for (const FieldSpec& spec : specs)
      arrays.push_back({spec, tuples});
    run_.allocate(arrays, run_.arraysAreOnGpu() ? Memory::host : Memory::pinned);
    write(arrays);
    for (const ResultArray& array : arrays) {
      run_.countTraffic(0, count * array.spec.sampleBytes());
      run_.ranks().appendOnFirst(array.data, count * array.spec.sampleBytes());
    }
    return run_.ranks().rank() == 0 ? arrays : std::vector<ResultArray>{};
  }

private:
  Run& run_;
};

} // namespace eddyline
