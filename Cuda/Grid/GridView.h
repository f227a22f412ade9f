#pragma once

#include "Grid/Aosoa.h"

namespace eddyline {

/// Which samples count as a sample's neighbours: those along the axes, or the whole box around it.
enum class Neighbourhood { star, full };

/// What a kernel sees of a SparseGrid. It is passed by value, and holds until the grid's blocks
/// change. A sample that does not exist holds the background, so reading one needs no mask.
template <class BlockType, class... Members>
struct GridView {
  using Shape = BlockType;
  using Point = typename Shape::Point;
  using Array = AosoaView<Shape::size, Members...>;
  using Fields = typename Array::Fields;
  using Values = typename Array::Values;

  TopologyView<Shape::dim> topology;
  MaskView<Shape> existing;
  MaskView<Shape> padded; ///< Existing samples that stencils read and do not write.
  Array values;
  Values background;

  EDDYLINE_HD std::int64_t slots() const { return std::int64_t{topology.blocks} * Shape::size; }
  EDDYLINE_HD std::int64_t words() const {
    return std::int64_t{topology.blocks} * Shape::maskWords;
  }

  /// Convert between slots and their numbers, which count through all blocks in order.
  EDDYLINE_HD static Slot slotAt(std::int64_t number) { return eddyline::slotAt<Shape>(number); }
  EDDYLINE_HD static std::int64_t numberOf(Slot slot) {
    return std::int64_t{slot.block} * Shape::size + slot.offset;
  }

  EDDYLINE_HD Slot find(Point sample) const {
    return {topology.find(Shape::keyOf(sample)), Shape::offsetOf(sample)};
  }
  EDDYLINE_HD Point sample(Slot slot) const {
    return hasBlock(slot) ? Shape::sampleAt(topology.keys[slot.block], slot.offset) : Point{};
  }

  /// The slot at offset `by`, however far, from `slot`, which must have a block.
  EDDYLINE_HD Slot neighbour(Slot slot, Point by) const {
    return hasBlock(slot) ? moved<Shape>(topology, slot, by) : Slot{noBlock, 0};
  }
  EDDYLINE_HD Slot neighbour(Slot slot, int axis, int steps) const {
    return neighbour(slot, Point::along(axis, steps));
  }

  EDDYLINE_HD bool exists(Slot slot) const { return inRange(slot, -1) && existing[slot]; }
  EDDYLINE_HD bool exists(Point point) const { return existing[find(point)]; }
  EDDYLINE_HD bool isPadding(Slot slot) const { return inRange(slot, -1) && padded[slot]; }
  EDDYLINE_HD bool isWritable(Slot slot) const { return exists(slot) && !padded[slot]; }

  /// One component of a field at a sample, or the background's where there is no sample.
  template <class F>
  EDDYLINE_HD typename F::Value get(F name, Slot slot, int component = 0) const {
    if (!inRange(slot, Fields::template numberOf<F>()) || slot.block == noBlock)
      return background.components(name)[values.checked(name, component)];
    return values.template field<Shape>(name)(slot, values.checked(name, component));
  }
  template <class F>
  EDDYLINE_HD typename F::Value get(F name, Point point, int component = 0) const {
    return get(name, find(point), component);
  }

  /// A sample that exists, to read or write: `grid[slot][Velocity{}][0] = 1`.
  EDDYLINE_HD typename Array::Reference operator[](Slot slot) const {
    if (checkedBuild && !holds(slot))
      return values.at(0, 0, faultOf(slot));
    return values.at(slot.block, slot.offset,
                     !checkedBuild || existing[slot] ? Fault{}
                                                     : Fault::of(Fault::grid, sample(slot)));
  }
  EDDYLINE_HD typename Array::Reference operator[](Point point) const {
    const Slot slot = find(point);
    return values.at(slot.block, slot.offset,
                     !checkedBuild || existing[slot] ? Fault{} : Fault::of(Fault::grid, point));
  }

  /// setPadding() and remove() do nothing where there is no sample.
  EDDYLINE_HD void setPadding(Slot slot, bool padding) const {
    if (exists(slot))
      padding ? atomic::setBits(padded.word(slot), bitOf(slot))
              : atomic::clearBits(padded.word(slot), bitOf(slot));
  }
  EDDYLINE_HD void remove(Slot slot) const {
    if (!exists(slot))
      return;
    values.at(slot.block, slot.offset) = background;
    atomic::clearBits(padded.word(slot), bitOf(slot));
    atomic::clearBits(existing.word(slot), bitOf(slot));
  }

  /// Calls `visit(slot)` on this thread for each sample that exists in a block.
  EDDYLINE_EITHER_SIDE
  template <class F>
  EDDYLINE_HD void forEachIn(int block, F visit) const {
    for (int word = 0; word < Shape::maskWords; ++word)
      for (std::uint32_t bits = existing.of(block)[word]; bits != 0; bits &= bits - 1)
        visit(Slot{block, 32 * word + lowestBit(bits)});
  }

  /// False only for a bad slot in the checked build, which notes the fault. noBlock is in range.
  EDDYLINE_HD bool inRange(Slot slot, int field) const {
    if (!checkedBuild || slot.block == noBlock || holds(slot))
      return true;
    faultOf(slot).raise(values.log, field);
    return false;
  }

private:
  EDDYLINE_HD bool holds(Slot slot) const {
    return slot.block >= 0 && slot.block < topology.blocks && slot.offset >= 0 &&
           slot.offset < Shape::size;
  }
  EDDYLINE_HD bool hasBlock(Slot slot) const {
    if (checkedBuild && !holds(slot))
      faultOf(slot).raise(values.log, -1);
    return !checkedBuild || holds(slot);
  }
  EDDYLINE_HD static Fault faultOf(Slot slot) {
    return Fault::of(Fault::slot, Index<2>{{slot.block, slot.offset}});
  }
};

} // namespace eddyline
