// Picks from a pass the few blocks that filling is about.
#pragma once

#include "Grid/Morphology.h"
#include "Index/GhostIndex.h"
#include "Operators/FillGaps/Gaps.h"

namespace eddyline::gaps {

/// The samples, among 32 from `first` on, that have a gap across one of their faces.
template <class Shape>
EDDYLINE_HD std::uint32_t besideGaps(const PassView& pass, Slot first) {
  std::uint32_t bits = 0;
  for (int row = 0; row < 32; row += Shape::rowWidth)
    for (int face = 0; face < 2 * activeAxes<Shape>; ++face)
      bits |= rowAt<Shape>(pass.topology, {pass.gaps}, {first.block, first.offset + row},
                           Index3::along(face / 2, face % 2 * 2 - 1))
              << row;
  return bits;
}

/// Where a last plane repeats the first, the solver makes the plane before it a neighbour of the
/// first. A gap in either needs the other, so all valid samples of both planes count as rim.
template <class Shape>
EDDYLINE_HD std::uint32_t besidePeriodicEnds(const MappedLattice& lattice, Index3 key, int offset) {
  std::uint32_t bits = 0;
  for (int face = 0; face < 6; ++face)
    if (lattice.distinct.hi[face / 2] < lattice.samples.hi[face / 2])
      bits |= bitsIn<Shape>(FaceIndex<3>::inner(lattice.distinct, face / 2, face % 2, 1).layers,
                            key, offset);
  return bits;
}

/// A checksum of which samples are valid, gaps or walls. It is added for a first plane, and taken
/// away for the last plane that repeats it.
template <class Shape>
EDDYLINE_HD std::uint64_t balanceOfEnds(const PassView& pass, int block) {
  const MappedLattice& lattice = pass.mapping.latticeOf(pass.topology.keys[block]);
  std::uint64_t sum = 0;
  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2;
    if (lattice.distinct.hi[axis] == lattice.samples.hi[axis])
      continue;
    const Extent3 plane = FaceIndex<3>::inner(lattice.samples, axis, face % 2, 1).layers;
    const Extent3 part = plane.intersect(Shape::extentOf(pass.topology.keys[block]));
    for (std::int64_t i = 0; i < part.count(); ++i) {
      const auto bit = [&](std::uint32_t* mask) {
        return MaskView<Shape>{mask}.bits({block, Shape::offsetOf(part.point(i))}, 1);
      };
      const std::uint64_t place = mixBits(mixBits(4 * std::int64_t{lattice.firstKey} + axis + 1) +
                                          FlatIndex<3>::over(plane)(part.point(i))) |
                                  1;
      sum += (face % 2 == 0 ? place : -place) * bit(pass.owned) *
             (bit(pass.valid) + 2 * bit(pass.gaps));
    }
  }
  return sum;
}

/// The range of those among 32 values that have a bit.
template <class Real>
EDDYLINE_HD ValueRange rangeOfWord(const Real* values, std::uint32_t bits) {
  Real low = std::numeric_limits<Real>::infinity();
  Real high = -low;
  if (bits == ~0U) {
#ifndef __CUDACC__
#pragma omp simd reduction(min : low) reduction(max : high)
#endif
    for (int i = 0; i < 32; ++i)
      low = smaller(low, values[i]), high = larger(high, values[i]);
  } else {
    for (; bits != 0; bits &= bits - 1)
      low = smaller(low, values[lowestBit(bits)]), high = larger(high, values[lowestBit(bits)]);
  }
  return {low, high};
}

/// A full block among full neighbours is left out, since one of those is nearer to any gap.
template <class Shape, class Context>
Buffer<BlockBits> outerValidBlocks(const Context& context, const PassView& pass) {
  const MaskView<Shape> valid{pass.valid};
  return select<BlockBits>(
      context, pass.topology.blocks,
      [=] EDDYLINE_LAMBDA(std::int64_t number) {
        const auto block = static_cast<int>(number);
        bool inner = valid.count(block) == Shape::size;
        for (int face = 0; face < 2 * activeAxes<Shape> && inner; ++face) {
          const int next = pass.topology.neighbour(block, face / 2, face % 2);
          inner = next != noBlock && valid.count(next) == Shape::size;
        }
        return !inner && valid.count(block) > 0;
      },
      [=] EDDYLINE_LAMBDA(std::int64_t block) {
        BlockBits bits{pass.topology.keys[block], {}};
        for (int word = 0; word < Shape::maskWords; ++word)
          bits.words[word] = valid.of(static_cast<int>(block))[word];
        return bits;
      });
}

template <class Shape, class Real, class Context>
void findGapsIn(Run& run, const Context& context, const SinkPass& whole, bool withValid,
                Findings& findings) {
  const PassView pass = whole;
  const FieldRef field = whole.written[0];
  constexpr int words = Shape::maskWords;
  const int blocks = pass.topology.blocks;
  const FieldView<Shape, Real> values = field.as<Shape, Real>();
  for (int c = 0; c < field.components; ++c)
    findings.ranges[c] =
        reduce(context, std::int64_t{blocks} * words, findings.ranges[c], Plus{},
               [=] EDDYLINE_LAMBDA(std::int64_t i) {
                 return rangeOfWord(values.plane(i / words, c) + i % words * 32,
                                    pass.valid[i] & (pass.owned[i] | ~pass.sound[i]));
               });
  findings.endsBalance +=
      reduce(context, blocks, std::uint64_t{0}, Plus{}, [=] EDDYLINE_LAMBDA(std::int64_t block) {
        return balanceOfEnds<Shape>(pass, static_cast<int>(block));
      });

  const MaskView<Shape> gaps{pass.gaps};
  const Buffer<GapBlock> all = context.template allocate<GapBlock>(blocks);
  GapBlock* const found = all.data();
  context.forEach(blocks, [=] EDDYLINE_LAMBDA(std::int64_t number) {
    const auto block = static_cast<int>(number);
    const Index3 key = pass.topology.keys[block];
    const MappedLattice& lattice = pass.mapping.latticeOf(key);
    std::uint32_t anyGap = 0;
    for (int face = 0; face <= 2 * activeAxes<Shape>; ++face) {
      const int next =
          face < 2 * activeAxes<Shape> ? pass.topology.neighbour(block, face / 2, face % 2) : block;
      for (int word = 0; word < words && next != noBlock; ++word)
        anyGap |= gaps.of(next)[word];
    }
    GapBlock out{{key, {}, {}, 0}, {}}; // For now, firstValue counts the samples of the rim.
    for (int word = 0; word < words && (anyGap != 0 || lattice.distinct != lattice.samples);
         ++word) {
      const std::uint32_t own =
          pass.owned[number * words + word] & bitsIn<Shape>(lattice.distinct, key, 32 * word);
      out.gaps[word] = gaps.of(block)[word];
      out.unknown[word] = out.gaps[word] & own;
      const std::uint32_t borrowed =
          pass.ownKeys.contains(key) ? ~pass.sound[number * words + word] : 0;
      out.rim[word] = pass.valid[number * words + word] & (own | borrowed) &
                      ((anyGap != 0 ? besideGaps<Shape>(pass, {block, 32 * word}) : 0) |
                       besidePeriodicEnds<Shape>(lattice, key, 32 * word));
      out.firstValue += countBits(out.rim[word]);
    }
    found[block] = out;
  });

  const int components = field.components;
  const Ranges rims = makeRanges(context, blocks, [=] EDDYLINE_LAMBDA(std::int64_t block) {
    return found[block].firstValue * components;
  });
  Buffer<double> gathered = context.template allocate<double>(rims.total);
  double* const rimValues = gathered.data();
  const std::int64_t* const starts = rims.starts.data();
  const auto before = static_cast<std::int64_t>(findings.rimValues.waiting());
  const Buffer<GapBlock> kept = select<GapBlock>(
      context, blocks,
      [=] EDDYLINE_LAMBDA(std::int64_t block) {
        return starts[block + 1] > starts[block] || gaps.count(static_cast<int>(block)) > 0;
      },
      [=] EDDYLINE_LAMBDA(std::int64_t block) {
        double* next = rimValues + starts[block];
        for (int word = 0; word < words; ++word)
          for (std::uint32_t bits = found[block].rim[word]; bits != 0; bits &= bits - 1)
            for (int c = 0; c < components; ++c)
              *next++ = values({static_cast<int>(block), 32 * word + lowestBit(bits)}, c);
        found[block].firstValue = before + starts[block];
        return found[block];
      });
  append(run, context, findings.blocks, kept);
  findings.rimValues.add(run, context, whole, std::move(gathered));
  if (withValid)
    append(run, context, findings.valid, outerValidBlocks<Shape>(context, pass));
}

template <class Context>
void findGaps(Run& run, const Context& context, const SinkPass& pass, bool withValid,
              Findings& findings) {
  withTypes(pass.planar, pass.written[0].isDouble(), [&](auto shape, auto real) {
    findGapsIn<decltype(shape), decltype(real)>(run, context, pass, withValid, findings);
  });
}

} // namespace eddyline::gaps
