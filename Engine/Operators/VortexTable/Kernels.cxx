#include "Grid/Team.h"
#include "Operators/Criterion/Criterion.h"
#include "Operators/VortexTable/Vortices.h"
#include "Platform/DisjointSets.h"
#include "Run/Reduce/Counted.h"
#include "Run/ThisContext.h"

namespace eddyline::table {

/// An item is a word of the mask. It unites its streaks with those before them along each axis,
/// or with their neighbours in a graph.
template <class Shape>
struct UniteStreaks {
  static constexpr int width = Shape::edge(0);

  TopologyView<3> topology;
  ListsView neighbours; ///< If the grid has a graph.
  std::uint32_t rowStarts;
  MaskView<Shape> inside;
  const std::int64_t* firstStreaks; ///< For each word.
  DisjointSets sets;

  EDDYLINE_HD int streakAt(Slot slot) const {
    const std::uint32_t* const word = inside.word(slot);
    return static_cast<int>(firstStreaks[word - inside.words]) +
           streakIn(*word, slot.offset % 32, rowStarts);
  }

  EDDYLINE_HD void operator()(std::int64_t word) const {
    for (std::uint32_t bits = inside.words[word]; neighbours.starts != nullptr && bits != 0;
         bits &= bits - 1) {
      const std::int64_t sample = word * 32 + lowestBit(bits);
      for (const int other : neighbours[sample])
        if (hasBit(inside.words, other))
          sets.unite(streakAt(slotAt<Shape>(sample)), streakAt(slotAt<Shape>(other)));
    }
    for (int first = 0; first < 32 && neighbours.starts == nullptr && inside.words[word] != 0;
         first += width) {
      const Slot row = slotAt<Shape>(word * 32 + first);
      const std::uint32_t own = inside.bits(row, width);
      for (int axis = 0; axis < activeAxes<Shape> && own != 0; ++axis) {
        const Slot other = moved<Shape>(topology, row, Index3::along(axis, -1));
        const std::uint32_t both = own & inside.bits(other, axis == 0 ? 1 : width);
        for (std::uint32_t bits = both & ~(both << 1); bits != 0; bits &= bits - 1)
          sets.unite(streakAt({row.block, row.offset + lowestBit(bits)}),
                     streakAt({other.block, other.offset + lowestBit(bits)}));
      }
    }
  }
};

/// Takes a place among the sorted streaks to that streak's sums.
template <class Shape>
struct SumOfStreak {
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
    } while ((rowStartsOf(pass) >> ++slot.offset % 32 & 1) == 0 && inside[slot]);
    return sum;
  }
};

struct PartialSum {
  const Vortex* parts;
  EDDYLINE_HD Vortex operator()(std::int64_t place) const { return parts[place]; }
};

/// Sums each `fan` items of each range. `firsts` then has the ranges of those sums. So the largest
/// vortex is shared among threads like the rest, and no sum depends on their timing.
template <class Context, class F>
Buffer<Vortex> sumInChunks(const Context& context, Buffer<std::int64_t>& firsts, int fan, F item) {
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

template <class Shape, class Context>
void findVorticesOf(Run& run, const Context& context, const SinkPass& fields, const Search& search,
                    PooledList<Vortex>& vortices, Streaks& kept) {
  const PassView pass = fields;
  const std::uint32_t rowStarts = rowStartsOf(pass);
  const FieldRef criterion = fields.written[Criterion::scalar];
  const double sign = search.sign, bound = sign * search.isovalue;
  const Buffer<std::uint32_t> mask = countedMask<Shape>(context, pass, false, search.covered);
  const MaskView<Shape> inside{mask.data()};
  const auto words = static_cast<std::int64_t>(mask.size());
  const Ranges streaks = makeRanges(context, words, [=] EDDYLINE_LAMBDA(std::int64_t word) {
    if (inside.words[word] != 0)
      inside.words[word] &= bitsAbove<Shape>(criterion, word, bound, false, sign);
    return countBits(streakStarts(inside.words[word], rowStarts));
  });
  if (streaks.total + vortices.size() >= std::numeric_limits<int>::max())
    fail("The vortices have more than 2^31 streaks on one rank. Smooth the velocity, or use more "
         "ranks.");

  const auto parents = context.template allocate<int>(streaks.total);
  const auto samples = context.template allocate<std::int64_t>(streaks.total);
  const DisjointSets sets{parents.data()};
  std::int64_t* const firstSamples = samples.data();
  const std::int64_t* const firstStreaks = streaks.starts.data();
  context.forEach(words, [=] EDDYLINE_LAMBDA(std::int64_t word) {
    auto streak = static_cast<int>(firstStreaks[word]);
    for (std::uint32_t bits = streakStarts(inside.words[word], rowStarts); bits != 0;
         bits &= bits - 1, ++streak) {
      sets.parents[streak] = streak;
      firstSamples[streak] = 32 * word + lowestBit(bits);
    }
  });
  context.forEach(words, UniteStreaks<Shape>{pass.topology, pass.graph.neighbours, rowStarts,
                                             inside, firstStreaks, sets});

  const auto byRoot = context.template allocate<std::uint64_t>(streaks.total);
  std::uint64_t* const sorted = byRoot.data();
  const std::int64_t total = streaks.total;
  context.forEach(total, [=] EDDYLINE_LAMBDA(std::int64_t streak) {
    sorted[streak] = static_cast<std::uint64_t>(sets.find(static_cast<int>(streak))) << 32 | streak;
  });
  sort(context, sorted, total);
  Buffer<std::int64_t> firsts = select<std::int64_t>(
      context, total + 1,
      [=] EDDYLINE_LAMBDA(std::int64_t i) {
        return i == total || sorted[i] >> 32 == (sorted[i] & ~0U);
      },
      [] EDDYLINE_LAMBDA(std::int64_t i) { return i; });
  const auto count = static_cast<std::int64_t>(firsts.size()) - 1;

  if (search.keepsStreaks || !fields.isSelfContained) {
    const std::int64_t* const starts = firsts.data();
    const std::int64_t before = vortices.size(),
                       streaksBefore = static_cast<std::int64_t>(kept.vortices.size());
    const int number = kept.passes++;
    context.forEach(total, [=] EDDYLINE_LAMBDA(std::int64_t i) {
      sets.parents[sorted[i] & ~0U] = static_cast<int>(before + rangeOf(starts, count, i));
    });
    append(run, context, kept.vortices, parents);
    append(run, context, kept.blocks,
           select<StreakBlock>(
               context, pass.topology.blocks,
               [=] EDDYLINE_LAMBDA(std::int64_t block) {
                 return inside.count(static_cast<int>(block)) > 0;
               },
               [=] EDDYLINE_LAMBDA(std::int64_t block) {
                 StreakBlock out{pass.topology.keys[block],
                                 number,
                                 rowStarts,
                                 streaksBefore + firstStreaks[block * Shape::maskWords],
                                 {}};
                 for (int word = 0; word < Shape::maskWords; ++word)
                   out.inside[word] = inside.of(static_cast<int>(block))[word];
                 return out;
               }));
  }

  const Buffer<Periods> periods = context.upload(search.periods);
  Buffer<Vortex> sums = sumInChunks(
      context, firsts, 8,
      SumOfStreak<Shape>{pass, inside, criterion, fields.written[Criterion::firstQuantity],
                         periods.data(), sorted, firstSamples, fields.grid, sign, search.unit});
  while (static_cast<std::int64_t>(sums.size()) > count)
    sums = sumInChunks(context, firsts, 32, PartialSum{sums.data()});
  append(run, context, vortices, sums);
}

template <class Context>
void findVortices(Run& run, const Context& context, const SinkPass& pass, const Search& search,
                  PooledList<Vortex>& vortices, Streaks& streaks) {
  (pass.planar
       ? findVorticesOf<PlaneBlock, Context>
       : findVorticesOf<VolumeBlock, Context>)(run, context, pass, search, vortices, streaks);
}

template <class Context>
std::vector<int> inOrder(Run& run, const Context& context, const PooledList<Standing>& standings) {
  const auto sorted = upload(run, context, standings.data(), standings.size());
  const auto numbers = context.template allocate<int>(sorted.size());
  sort(context, sorted.data(), static_cast<std::int64_t>(sorted.size()));
  const Standing* const from = sorted.data();
  int* const to = numbers.data();
  context.forEach(sorted.size(), [=] EDDYLINE_LAMBDA(std::int64_t i) { to[i] = from[i].vortex; });
  std::vector<int> order;
  append(run, context, order, numbers);
  return order;
}

/// An item is a block.
template <class Shape>
struct Label {
  LabelStencil stencil;
  StageArgs args;

  EDDYLINE_HD void operator()(std::int64_t item, char& /*memory*/) const {
    const int block = args.firstBlock + static_cast<int>(item);
    const Index3 key = args.topology.keys[block];
    const StreakBlock* const streaks =
        lastReached(args.table<StreakBlock>(stencil.blocks), stencil.blockCount,
                    [&](const StreakBlock& other) { return !(key < other.key); });
    const bool hasStreaks = stencil.blockCount > 0 && streaks->key == key;
    const Extent3 distinct = args.mapping.latticeOf(key).distinct;
    Team::forEachInTurn(Shape::size, [&](int offset) {
      const Index3 at = Shape::sampleAt(key, offset);
      int id = -1;
      if (const std::int64_t streak = hasStreaks ? streaks->streakAt(offset) : -1; streak >= 0) {
        id = args.table<int>(stencil.ids)[streak];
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

template void findVortices(Run&, const ThisContext&, const SinkPass&, const Search&,
                           PooledList<Vortex>&, Streaks&);
template std::vector<int> inOrder(Run&, const ThisContext&, const PooledList<Standing>&);
template void sweep(const ThisContext&, const LabelStencil&, const StageArgs&);

} // namespace eddyline::table
