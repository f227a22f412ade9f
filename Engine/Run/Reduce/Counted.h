// Which samples of a pass count in sums, and for how much.
#pragma once

#include "Grid/Morphology.h"
#include "Run/Reduce/Neighbours.h"

namespace eddyline {

/// One word of a mask as it is around the corners of cells: `combine` joins the rows that lie each
/// corner's way, times `sign`, from the word's own.
template <class Shape, class F>
EDDYLINE_HD std::uint32_t overCorners(const PassView& pass, MaskView<Shape> mask, std::int64_t word,
                                      int sign, F combine) {
  const Slot first = slotAt<Shape>(word * 32);
  const MappedLattice& lattice = pass.mapping.latticeOf(pass.topology.keys[first.block]);
  std::uint32_t all = mask.words[word];
  for (int corner = 1; corner < 8; ++corner) {
    std::uint32_t bits = 0;
    for (int row = 0; row < 32; row += Shape::rowWidth)
      bits |= rowAt<Shape>(pass.topology, mask, {first.block, first.offset + row},
                           cornerOf(lattice, corner) * Index3::filled(sign))
              << row;
    all = combine(all, bits);
  }
  return all;
}

/// Clears the bits in the `covered` boxes, and those of points that have none of PassView::cells.
template <class Shape, class Context>
void uncover(const Context& context, const PassView& grid, MaskView<Shape> mask,
             const std::vector<Extent3>& covered) {
  if (grid.cells != nullptr)
    context.forEach(
        std::int64_t{grid.topology.blocks} * Shape::maskWords, [=] EDDYLINE_LAMBDA(std::int64_t i) {
          if (mask.words[i] != 0)
            mask.words[i] &= overCorners<Shape>(
                grid, {grid.cells}, i, -1, [](std::uint32_t a, std::uint32_t b) { return a | b; });
        });
  if (covered.empty())
    return;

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
}

/// The samples, or the cubes, that this pass of this rank counts, and that no finer data covers. A
/// cube that is a hidden cell does not count.
template <class Shape, class Context>
Buffer<std::uint32_t> countedMask(const Context& context, const PassView& grid, bool ofCubes,
                                  const std::vector<Extent3>& covered) {
  Buffer<std::uint32_t> buffer = context.template allocate<std::uint32_t>(
      std::size_t{Shape::maskWords} * grid.topology.blocks);
  const MaskView<Shape> mask{buffer.data()};
  context.forEach(buffer.size(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
    const Index3 key = grid.topology.keys[i / Shape::maskWords];
    const MappedLattice& lattice = grid.mapping.latticeOf(key);
    // A curved lattice has all its cubes but the covered, whoever owns their corners.
    const std::uint32_t owned = !ofCubes || grid.positions.data == nullptr ? grid.owned[i]
                                : grid.ownKeys.contains(key)               ? ~0U
                                                                           : 0;
    mask.words[i] = grid.valid[i] & owned & (ofCubes ? ~grid.hiddenCells[i] : ~0U) &
                    bitsIn<Shape>(ofCubes ? lattice.samples.cells() : lattice.distinct, key,
                                  static_cast<int>(i % Shape::maskWords) * 32);
  });
  uncover(context, grid, mask, covered);
  return buffer;
}

/// One word of the mask of the samples that, times `sign`, are above the bound.
template <class Shape>
EDDYLINE_HD std::uint32_t bitsAbove(const FieldRef& scalar, std::int64_t word, double bound,
                                    bool orEqual, double sign = 1, int component = 0) {
  std::uint32_t bits = 0;
  const Slot first = slotAt<Shape>(word * 32);
  withValuesAt<Shape, 32>(scalar, first, component, [&](const auto& values) {
    EDDYLINE_UNROLL
    for (int bit = 0; bit < 32; ++bit) {
      const double value = sign * values[bit];
      bits |= value > bound || (orEqual && value == bound) ? 1U << bit : 0;
    }
  });
  return bits;
}

/// MappingView::volume() along a row, with what its samples have in common found once.
class RowVolume {
public:
  EDDYLINE_HD RowVolume(const MappingView& mapping, const MappedLattice& lattice, Index3 first)
      : mapping_(mapping), lattice_(lattice), first_(first[0]),
        section_(lattice.volume * mapping.share(lattice, 1, first[1]) *
                 mapping.share(lattice, 2, first[2])) {}

  EDDYLINE_HD double operator()(int x) const {
    return section_ * mapping_.share(lattice_, 0, first_ + x);
  }

private:
  const MappingView& mapping_;
  const MappedLattice& lattice_;
  int first_;
  double section_;
};

/// As a share, like all volumes of a Mapping.
template <class Shape>
EDDYLINE_HD double volumeAt(const PassView& pass, const MappedLattice& lattice, Slot slot) {
  return hasIrregularVolumes(pass)
             ? irregularVolume<Shape>(pass, lattice, slot, true)
             : pass.mapping.volume(lattice,
                                   Shape::sampleAt(pass.topology.keys[slot.block], slot.offset));
}

} // namespace eddyline
