// Which samples and cubes of a pass count, and how much volume lies at each value.
#pragma once

#include "Grid/Morphology.h"
#include "Operators/Surface/Crossings.h"

namespace eddyline {

/// Bits that rise with the value, in the high end of the word.
EDDYLINE_HD std::uint64_t orderedBits(double value, bool isDouble) {
  const std::uint64_t bits =
      isDouble ? bitCast<std::uint64_t>(value)
               : std::uint64_t{bitCast<std::uint32_t>(static_cast<float>(value))} << 32;
  return bits >> 63 != 0 ? ~bits : bits | std::uint64_t{1} << 63;
}

inline double valueOfOrderedBits(std::uint64_t ordered, bool isDouble) {
  const std::uint64_t bits = ordered >> 63 != 0 ? ordered ^ std::uint64_t{1} << 63 : ~ordered;
  return isDouble ? bitCast<double>(bits) : bitCast<float>(static_cast<std::uint32_t>(bits >> 32));
}

/// The samples, or the cubes, that this pass of this rank counts, and that no finer data covers.
template <class Shape, class Context>
Buffer<std::uint32_t> countedMask(const Context& context, const PassGrid& grid,
                                  GeometryView geometry, bool ofCubes,
                                  const std::vector<Extent3>& covered) {
  Buffer<std::uint32_t> buffer = context.template allocate<std::uint32_t>(
      std::size_t{Shape::maskWords} * grid.topology.blocks);
  const MaskView<Shape> mask{buffer.data()};
  context.forEach(buffer.size(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
    const Index3 key = grid.topology.keys[i / Shape::maskWords];
    const PlacedLattice& lattice = geometry.latticeOf(key);
    mask.words[i] = grid.valid[i] & grid.owned[i] &
                    bitsIn<Shape>(ofCubes ? lattice.samples.cells() : lattice.distinct, key,
                                  static_cast<int>(i % Shape::maskWords) * 32);
  });
  if (covered.empty())
    return buffer;

  const Buffer<Extent3> uploaded = context.upload(covered);
  const Extent3* const boxes = uploaded.data();
  const auto count = static_cast<std::int64_t>(covered.size());
  const Ranges ranges = makeRanges(context, count, [=] EDDYLINE_LAMBDA(std::int64_t box) {
    return boxes[box].coarsen(Shape::edges()).lineStarts().count();
  });
  const std::int64_t* const starts = ranges.starts.data();
  context.forEach(ranges.total, [=] EDDYLINE_LAMBDA(std::int64_t i) {
    const std::int64_t box = rangeOf(starts, count, i);
    const Extent3 keys = boxes[box].coarsen(Shape::edges());
    const Index3 first = keys.lineStarts().point(i - starts[box]);
    const int end = grid.topology.lowerBound(first + Index3::along(0, keys.size(0)));
    for (int block = grid.topology.lowerBound(first); block < end; ++block)
      for (int word = 0; word < Shape::maskWords; ++word)
        atomic::clearBits(mask.of(block) + word,
                          bitsIn<Shape>(boxes[box], grid.topology.keys[block], 32 * word));
  });
  return buffer;
}

/// For histogram(): the volumes of one row of samples. They are integers, so that their sums do not
/// depend on how the samples are split.
template <class Shape>
struct RowVolumes {
  static constexpr int width = Shape::edge(0);

  TopologyView<3> topology;
  MaskView<Shape> counted;
  GeometryView geometry;
  FieldRef criterion;
  double sign;
  Digits digits;

  template <class Add>
  EDDYLINE_HD void operator()(std::int64_t row, Add& add) const {
    const Slot first{static_cast<int>(row / (Shape::size / width)),
                     static_cast<int>(row % (Shape::size / width)) * width};
    const std::uint32_t bits = counted.bits(first, width);
    if (bits == 0)
      return;
    const PlacedLattice& lattice = geometry.latticeOf(topology.keys[first.block]);
    const Index3 at = Shape::sampleAt(topology.keys[first.block], first.offset);
    const double section = 0x1p62 * lattice.volume * geometry.thickness(lattice, 1, at[1]) *
                           geometry.thickness(lattice, 2, at[2]);
    const auto rounded = [](double volume) {
      return larger(static_cast<std::uint64_t>(volume), std::uint64_t{1});
    };
    const std::uint64_t uniform = lattice.stretched ? 0 : rounded(section);
    EDDYLINE_UNROLL
    for (int x = 0; x < width; ++x) {
      const std::uint64_t key =
          orderedBits(sign * valueAt<Shape>(criterion, {first.block, first.offset + x}) + 0.0,
                      criterion.isDouble);
      if ((bits >> x & 1) != 0 &&
          (digits.known == 0 || (key ^ digits.prefix) >> (64 - digits.known) == 0))
        add(static_cast<int>(key << digits.known >> (64 - Digits::width)),
            lattice.stretched ? rounded(section * geometry.thickness(lattice, 0, at[0] + x))
                              : uniform);
    }
  }
};

} // namespace eddyline
