// Which samples of a pass count in sums, and for how much.
#pragma once

#include "Grid/Morphology.h"
#include "Run/Reduce/Neighbours.h"

namespace eddyline {

/// Clears the bits in the `covered` boxes.
template <class Shape, class Context>
void uncover(const Context& context, const PassView& grid, MaskView<Shape> mask,
             const std::vector<Extent3>& covered) {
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
                                    bool orEqual, double sign = 1) {
  std::uint32_t bits = 0;
  const Slot first = slotAt<Shape>(word * 32);
  withValuesAt<Shape, 32>(scalar, first, 0, [&](const auto& values) {
    EDDYLINE_UNROLL
    for (int bit = 0; bit < 32; ++bit) {
      const double value = sign * values[bit];
      bits |= value > bound || (orEqual && value == bound) ? 1U << bit : 0;
    }
  });
  return bits;
}

/// As a share, like all volumes of a Mapping.
template <class Shape>
EDDYLINE_HD double volumeAt(const PassView& pass, const MappedLattice& lattice, Slot slot) {
  return pass.positions.data != nullptr
             ? curvedVolume<Shape>(pass, lattice, slot, true)
             : pass.mapping.volume(lattice,
                                   Shape::sampleAt(pass.topology.keys[slot.block], slot.offset));
}

} // namespace eddyline
