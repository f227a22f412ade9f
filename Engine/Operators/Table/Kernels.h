#pragma once

#include "Grid/Team.h"
#include "Operators/Sums/Counted.h"
#include "Operators/Surface/Crossings.h"
#include "Operators/Table/Vortices.h"
#include "Platform/DisjointSets.h"

namespace eddyline::table {

/// An item is a word of the mask. It unites its runs with those before them along each axis.
template <class Shape>
struct UniteRuns {
  static constexpr bool planar = activeAxes<Shape> == 2;
  static constexpr int width = Shape::edge(0);

  TopologyView<3> topology;
  MaskView<Shape> inside;
  const std::int64_t* firstRuns; ///< For each word.
  DisjointSets sets;

  EDDYLINE_HD int runAt(Slot slot) const {
    const std::uint32_t* const word = inside.word(slot);
    return static_cast<int>(firstRuns[word - inside.words]) +
           runIn(*word, slot.offset % 32, planar);
  }

  EDDYLINE_HD void operator()(std::int64_t word) const {
    for (int first = 0; first < 32 && inside.words[word] != 0; first += width) {
      const Slot row = slotAt<Shape>(word * 32 + first);
      const std::uint32_t own = inside.bits(row, width);
      for (int axis = 0; axis < activeAxes<Shape> && own != 0; ++axis) {
        const Slot other = moved<Shape>(topology, row, Index3::along(axis, -1));
        const std::uint32_t both = own & inside.bits(other, axis == 0 ? 1 : width);
        for (std::uint32_t bits = both & ~(both << 1); bits != 0; bits &= bits - 1)
          sets.unite(runAt({row.block, row.offset + lowestBit(bits)}),
                     runAt({other.block, other.offset + lowestBit(bits)}));
      }
    }
  }
};

/// Takes a place among the sorted runs to that run's sums.
template <class Shape>
struct SumOfRun {
  PassView pass;
  MaskView<Shape> inside;
  FieldRef criterion, vorticity;
  const Periods* periods;
  const std::uint64_t* sorted;
  const std::int64_t* firstSamples;
  int grid;
  double sign, unit;

  EDDYLINE_HD Vortex operator()(std::int64_t place) const {
    const std::int64_t first = firstSamples[sorted[place] & ~0U];
    Slot slot = slotAt<Shape>(first);
    const MappedLattice& lattice = pass.mapping.latticeOf(pass.topology.keys[slot.block]);
    const auto number = static_cast<int>(&lattice - pass.mapping.lattices);
    Vortex sum{};
    do {
      const double volume = volumeAt<Shape>(pass, lattice, slot) / unit;
      const Vector<double> position = placeOf<Shape>(pass, lattice, slot),
                           way = position - periods[number].origin;
      const Vector<double> w{{valueAt<Shape>(vorticity, slot, 0),
                              valueAt<Shape>(vorticity, slot, 1),
                              valueAt<Shape>(vorticity, slot, 2)}};
      Vortex one{1,
                 grid,
                 number,
                 volume,
                 sign * valueAt<Shape>(criterion, slot),
                 position,
                 way * volume,
                 {},
                 {},
                 w * volume,
                 dot(w, w) / 2 * volume};
      EDDYLINE_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        const double phase = 2 * M_PI * dot(periods[number].dual[axis], way);
        one.cosines[axis] = phase == 0 ? volume : volume * std::cos(phase);
        one.sines[axis] = phase == 0 ? 0 : volume * std::sin(phase);
      }
      sum += one;
    } while (++slot.offset % Shape::edge(0) != 0 && inside[slot]);
    return sum;
  }
};

struct SumOfPart {
  const Vortex* parts;
  EDDYLINE_HD Vortex operator()(std::int64_t place) const { return parts[place]; }
};

/// Sums each `fan` items of each range. `firsts` then has the ranges of those sums. So the largest
/// vortex is shared among threads like the rest, and no sum depends on their timing.
template <class Context, class F>
Buffer<Vortex> sumInParts(const Context& context, Buffer<std::int64_t>& firsts, int fan, F item) {
  const std::int64_t* const items = firsts.data();
  const auto count = static_cast<std::int64_t>(firsts.size()) - 1;
  Ranges parts = makeRanges(context, count, [=] EDDYLINE_LAMBDA(std::int64_t range) {
    return ceilDiv<std::int64_t>(items[range + 1] - items[range], fan);
  });
  Buffer<Vortex> memory = context.template allocate<Vortex>(parts.total);
  Vortex* const sums = memory.data();
  const std::int64_t* const starts = parts.starts.data();
  context.forEach(parts.total, [=] EDDYLINE_LAMBDA(std::int64_t part) {
    const std::int64_t range = rangeOf(starts, count, part),
                       first = items[range] + (part - starts[range]) * fan;
    Vortex sum{};
    for (std::int64_t i = first; i < smaller(first + fan, items[range + 1]); ++i)
      sum += item(i);
    sums[part] = sum;
  });
  firsts = std::move(parts.starts);
  return memory;
}

template <class Context, class T>
void append(const Context& context, std::vector<T>& list, const Buffer<T>& more) {
  list.resize(list.size() + more.size());
  context.copy(list.data() + list.size() - more.size(), more.data(), more.size());
  context.synchronise();
}

template <class Shape, class Context>
void findVorticesOf(const Context& context, const PassFields& fields, const Search& search,
                    PooledList<Vortex>& vortices, Runs& kept) {
  constexpr bool planar = activeAxes<Shape> == 2;
  const PassView pass = fields;
  const FieldRef criterion = fields.fields[search.criterion];
  const double sign = search.sign, bound = sign * search.isovalue;
  const Buffer<std::uint32_t> mask = countedMask<Shape>(context, pass, false, {});
  const MaskView<Shape> inside{mask.data()};
  const auto words = static_cast<std::int64_t>(mask.size());
  const Ranges runs = makeRanges(context, words, [=] EDDYLINE_LAMBDA(std::int64_t word) {
    if (inside.words[word] != 0)
      inside.words[word] &= bitsAbove<Shape>(criterion, word, bound, false, sign);
    return countBits(runStarts(inside.words[word], planar));
  });
  if (runs.total + vortices.size() >= std::numeric_limits<int>::max())
    fail("The vortices have more than 2^31 parts on one rank. Smooth the velocity, or use more "
         "ranks.");

  const auto parents = context.template allocate<int>(runs.total);
  const auto samples = context.template allocate<std::int64_t>(runs.total);
  const DisjointSets sets{parents.data()};
  std::int64_t* const firstSamples = samples.data();
  const std::int64_t* const firstRuns = runs.starts.data();
  context.forEach(words, [=] EDDYLINE_LAMBDA(std::int64_t word) {
    auto run = static_cast<int>(firstRuns[word]);
    for (std::uint32_t bits = runStarts(inside.words[word], planar); bits != 0;
         bits &= bits - 1, ++run) {
      sets.parents[run] = run;
      firstSamples[run] = 32 * word + lowestBit(bits);
    }
  });
  context.forEach(words, UniteRuns<Shape>{pass.topology, inside, firstRuns, sets});

  const auto byRoot = context.template allocate<std::uint64_t>(runs.total);
  std::uint64_t* const sorted = byRoot.data();
  const std::int64_t total = runs.total;
  context.forEach(total, [=] EDDYLINE_LAMBDA(std::int64_t run) {
    sorted[run] = static_cast<std::uint64_t>(sets.find(static_cast<int>(run))) << 32 | run;
  });
  sort(context, sorted, total);
  Buffer<std::int64_t> firsts = select<std::int64_t>(
      context, total + 1,
      [=] EDDYLINE_LAMBDA(std::int64_t i) {
        return i == total || sorted[i] >> 32 == (sorted[i] & ~0U);
      },
      [] EDDYLINE_LAMBDA(std::int64_t i) { return i; });
  const auto count = static_cast<std::int64_t>(firsts.size()) - 1;

  if (search.keepsRuns) {
    const std::int64_t* const starts = firsts.data();
    const std::int64_t before = vortices.size(),
                       runsBefore = static_cast<std::int64_t>(kept.vortices.size());
    const int number = kept.passes++;
    context.forEach(total, [=] EDDYLINE_LAMBDA(std::int64_t i) {
      sets.parents[sorted[i] & ~0U] = static_cast<int>(before + rangeOf(starts, count, i));
    });
    append(context, kept.vortices, parents);
    append(context, kept.blocks,
           select<RunBlock>(
               context, pass.topology.blocks,
               [=] EDDYLINE_LAMBDA(std::int64_t block) {
                 return inside.count(static_cast<int>(block)) > 0;
               },
               [=] EDDYLINE_LAMBDA(std::int64_t block) {
                 RunBlock out{pass.topology.keys[block],
                              number,
                              runsBefore + firstRuns[block * Shape::maskWords],
                              {}};
                 for (int word = 0; word < Shape::maskWords; ++word)
                   out.inside[word] = inside.of(static_cast<int>(block))[word];
                 return out;
               }));
  }

  const Buffer<Periods> periods = context.upload(search.periods);
  Buffer<Vortex> sums = sumInParts(
      context, firsts, 8,
      SumOfRun<Shape>{pass, inside, criterion, fields.fields[search.vorticity], periods.data(),
                      sorted, firstSamples, search.grid, sign, search.unit});
  while (static_cast<std::int64_t>(sums.size()) > count)
    sums = sumInParts(context, firsts, 32, SumOfPart{sums.data()});
  context.copy(vortices.grow(count), sums.data(), count);
  context.synchronise();
}

template <class Context>
void findVortices(const Context& context, const PassFields& pass, const Search& search,
                  PooledList<Vortex>& vortices, Runs& runs) {
  (pass.planar ? findVorticesOf<PlaneBlock, Context>
               : findVorticesOf<VolumeBlock, Context>)(context, pass, search, vortices, runs);
}

template <class Context>
std::vector<int> inOrder(const Context& context, const PooledList<Standing>& standings) {
  const auto sorted = context.template allocate<Standing>(standings.size());
  context.copy(sorted.data(), standings.data(), sorted.size());
  const auto numbers = context.template allocate<int>(sorted.size());
  sort(context, sorted.data(), static_cast<std::int64_t>(sorted.size()));
  const Standing* const from = sorted.data();
  int* const to = numbers.data();
  context.forEach(sorted.size(), [=] EDDYLINE_LAMBDA(std::int64_t i) { to[i] = from[i].vortex; });
  return context.download(to, numbers.size());
}

/// An item is a block.
template <class Shape>
struct Label {
  LabelStencil stencil;
  StageArgs args;

  EDDYLINE_HD void operator()(std::int64_t item, char& /*memory*/) const {
    const int block = args.firstBlock + static_cast<int>(item);
    const Index3 key = args.topology.keys[block];
    const RunBlock* const runs =
        lastReached(args.table<RunBlock>(stencil.blocks), stencil.blockCount,
                    [&](const RunBlock& other) { return !(key < other.key); });
    const bool hasRuns = stencil.blockCount > 0 && runs->key == key;
    const Extent3 distinct = args.mapping.latticeOf(key).distinct;
    Team::forEachInTurn(Shape::size, [&](int offset) {
      const Index3 at = Shape::sampleAt(key, offset);
      int id = -1;
      if (const std::int64_t run = hasRuns ? runs->runAt(offset, args.planar) : -1; run >= 0) {
        id = args.table<int>(stencil.ids)[run];
      } else if (stencil.ghostCount > 0 &&
                 !(MaskView<Shape>{args.owned}[{block, offset}] && distinct.contains(at))) {
        const Ghost* const ghost =
            lastReached(args.table<Ghost>(stencil.ghosts), stencil.ghostCount,
                        [&](const Ghost& other) { return !(at < other.at); });
        id = ghost->at == at ? ghost->vortex : -1;
      }
      args.outputs[0].plane<Shape, int>(block, 0)[offset] = id;
    });
  }
};

template <class Context>
void sweep(const Context& context, const LabelStencil& stencil, const StageArgs& args) {
  args.planar ? context.template forEachTeam<char>(args.blocks, Label<PlaneBlock>{stencil, args})
              : context.template forEachTeam<char>(args.blocks, Label<VolumeBlock>{stencil, args});
}

} // namespace eddyline::table
