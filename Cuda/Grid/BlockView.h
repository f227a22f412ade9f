#pragma once

#include "Grid/Topology.h"
#include "Index/BlockShape.h"

namespace eddyline {

/// Where a sample is stored. `block` is noBlock if the grid has no block for the sample.
struct Slot {
  int block;
  int offset;
};

/// The slot with a given number. Slots count through the blocks in order, from `firstBlock` on.
template <class Shape>
EDDYLINE_HD Slot slotAt(std::int64_t number, int firstBlock = 0) {
  const auto bits = static_cast<std::uint64_t>(number);
  return {firstBlock + static_cast<int>(bits / Shape::size), static_cast<int>(bits % Shape::size)};
}

/// A slot's bit in its word of a mask.
EDDYLINE_HD std::uint32_t bitOf(Slot slot) {
  return 1U << (slot.offset & 31);
}

/// The slot at offset `by`, however far, from `slot`, which must have a block.
template <class Shape>
EDDYLINE_HD Slot moved(const TopologyView<Shape::dim>& topology, Slot slot,
                       typename Shape::Point by) {
  const typename Shape::Point to = Shape::local(slot.offset) + by;
  return {topology.moved(slot.block, Shape::keyOf(to)), Shape::offsetOf(to)};
}

/// One bit for each sample of each block, in the order of the block's offsets.
template <class Shape>
struct MaskView {
  std::uint32_t* words;

  EDDYLINE_HD std::uint32_t* of(int block) const {
    return words + std::int64_t{block} * Shape::maskWords;
  }

  EDDYLINE_HD std::uint32_t* word(Slot slot) const { return of(slot.block) + (slot.offset >> 5); }

  EDDYLINE_HD int count(int block) const {
    int sum = 0;
    for (int i = 0; i < Shape::maskWords; ++i)
      sum += countBits(of(block)[i]);
    return sum;
  }

  EDDYLINE_HD bool isFull(int block) const {
    std::uint32_t all = Shape::fullWord;
    for (int i = 0; i < Shape::maskWords; ++i)
      all &= of(block)[i];
    return all == Shape::fullWord;
  }

  /// The bits of `count` samples from `slot` on, which lie in one word; 0 without a block.
  EDDYLINE_HD std::uint32_t bits(Slot slot, int count) const {
    if (slot.block == noBlock)
      return 0;
    return (*word(slot) >> (slot.offset & 31)) & (~0U >> (32 - count));
  }

  EDDYLINE_HD bool operator[](Slot slot) const { return bits(slot, 1) != 0; }
};

/// A block and the blocks across its faces, held in registers.
template <class Shape>
struct BlockStar {
  int centre;
  int lower[Shape::dim];
  int upper[Shape::dim];

  EDDYLINE_HD static BlockStar around(const TopologyView<Shape::dim>& topology, int block) {
    BlockStar star{block, {}, {}};
    EDDYLINE_UNROLL
    for (int axis = 0; axis < Shape::dim; ++axis) {
      star.lower[axis] = topology.neighbour(block, axis, 0);
      star.upper[axis] = topology.neighbour(block, axis, 1);
    }
    return star;
  }

  /// The slot that lies `steps` samples from `offset` along `axis`, at most one block edge away.
  EDDYLINE_HD Slot step(int offset, int axis, int steps) const {
    const int from = Shape::local(offset, axis);
    const int to = from + steps;
    const int block = to < 0 ? lower[axis] : to >= Shape::edge(axis) ? upper[axis] : centre;
    return {block, offset + ((to & (Shape::edge(axis) - 1)) - from) * Shape::stride(axis)};
  }

  /// Like step(), but a missing block is replaced by the centre, so the slot can always be read.
  EDDYLINE_HD Slot readableStep(int offset, int axis, int steps) const {
    const Slot slot = step(offset, axis, steps);
    return {slot.block == noBlock ? centre : slot.block, slot.offset};
  }
};

/// The values of one field: in each block, one contiguous plane for each component.
///
///     block 0                              block 1
///     | u0 u1 ... | v0 v1 ... | w0 w1 ... | u0 u1 ... | ...
///     '------------ blockStride ----------'
template <class Shape, class T>
struct FieldView {
  T* data;
  int blockStride;

  EDDYLINE_HD T* plane(int block, int component = 0) const {
    return data + std::int64_t{block} * blockStride + component * Shape::size;
  }
  EDDYLINE_HD T& operator()(Slot slot, int component = 0) const {
    return plane(slot.block, component)[slot.offset];
  }
};

} // namespace eddyline
