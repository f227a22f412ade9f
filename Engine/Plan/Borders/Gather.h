// Copies the caller's samples into a pool, each from the best of its copies.
#pragma once

#include "Domain/Listed/ListedBlock.h"
#include "Plan/Borders/PoolLevel.h"
#include "Plan/LoadBatch.h"

namespace eddyline::border {

template <class Real>
struct Gather {
  PoolLevel<Real> level;
  const int *firstSource, *sourcesOfTiles;
  const Segment* segments;
  int ofFirstInput;

  /// For a GPU: one sample of a tile.
  EDDYLINE_HD void operator()(int tile, Index3 at, int number) const {
    level.states[number] = absentState;
    for (int i = firstSource[tile]; i < firstSource[tile + 1]; ++i)
      takeFrom(segments[sourcesOfTiles[i]], at, number);
  }

  /// For a CPU: a whole tile, so that scattered tuples can be fetched ahead.
  void operator()(int tile) const {
    const SampleTile& wanted = level.samples.tiles[tile];
    wanted.forEach([&](Index3, int number) { level.states[number] = absentState; });
    for (int i = firstSource[tile]; i < firstSource[tile + 1]; ++i) {
      const Segment& segment = segments[sourcesOfTiles[i]];
      if (segment.listing == nullptr) {
        wanted.forEach([&](Index3 at, int number) { takeFrom(segment, at, number); });
        continue;
      }
      ListedBlock<TileShape> block;
      block.find(*segment.listing, wanted.bounds().intersect(segment.box), &wanted);
      const ComponentSource& first = *segment.components;
      block.forEach(first.data, first.offsets.stride[0], [&](int offset, Listed listed) {
        take(segment, {{listed.tuple, 0, 0}}, listed.state(segment.states),
             wanted.numberOf(offset));
      });
    }
  }

private:
  EDDYLINE_HD void takeFrom(const Segment& segment, Index3 at, int number) const {
    if (!segment.box.contains(at))
      return;
    const int state = segment.locate(at);
    take(segment, at, state, number);
  }

  /// Takes a copy if it is better than the pool's. `place` is as Segment::locate() gives it.
  EDDYLINE_HD void take(const Segment& segment, Index3 place, int state, int number) const {
    const int best = level.states[number];
    if ((state &= absentState) >= best)
      return;
    const auto valueOf = [&](int c) {
      const ComponentSource& source = segment.components[c];
      const std::byte* const from = source.data + source.offsets(place);
      return withScalar(source.type, [&](auto zero) {
        return static_cast<Real>(*reinterpret_cast<const decltype(zero)*>(from));
      });
    };
    Real* const tuple = level.tuple(number);
    bool isOrdinary = true;
    for (int c = 0; c < ofFirstInput; ++c) {
      const Real value = valueOf(c);
      state |= isFinite(value) ? 0 : invalidState;
      isOrdinary &= missing::isOrdinary(value);
      if (best == absentState)
        tuple[c] = value;
    }
    if (!isOrdinary && missing::isMarked(ofFirstInput, valueOf,
                                         [&](int c) { return segment.components[c].group; }))
      state |= invalidState;
    for (int c = best == absentState ? ofFirstInput : 0; c < level.components && state < best; ++c)
      if (tuple[c] = valueOf(c); c >= ofFirstInput && missing::marksAnything(tuple[c]))
        tuple[c] = NAN; // Mixed with other values, a density's fill value would look like data.
    level.states[number] = static_cast<std::uint8_t>(smaller(best, state));
  }
};

} // namespace eddyline::border
