// Which gaps have a valid sample within some distance along every axis.
//
// Each block with gaps looks at the blocks with valid samples around it, until none of its gaps is
// left. So the cost depends on the blocks that exist, and not on the empty space between them.
#pragma once

#include "Grid/Select.h"
#include "Plan/StageArgs.h"

namespace eddyline::gaps {

/// The bits of one block, and the box around those that are set.
template <class Shape>
struct BlockBits {
  static constexpr int width = Shape::edge(0);

  Index3 key;
  Extent3 box;
  std::uint32_t words[Shape::maskWords];

  EDDYLINE_HD static BlockBits of(const PassView& pass, std::uint32_t* mask, std::int64_t block) {
    BlockBits bits{pass.topology.keys[block], {}, {}};
    for (int word = 0; word < Shape::maskWords; ++word)
      bits.words[word] = mask[block * Shape::maskWords + word];
    bits.fitBox();
    return bits;
  }

  EDDYLINE_HD std::uint32_t row(int offset) const {
    return words[offset / 32] >> offset % 32 & ((1U << width) - 1);
  }

  EDDYLINE_HD void fitBox() {
    box = {};
    std::uint32_t columns = 0;
    for (int offset = 0; offset < Shape::size; offset += width)
      if (row(offset) != 0) {
        columns |= row(offset);
        box = box.enclose(Extent3::at(Shape::sampleAt(key, offset)));
      }
    for (int x = 0; x < width; ++x)
      box.hi[0] = (columns >> x & 1) != 0 ? box.lo[0] + x + 1 : box.hi[0];
    box.lo[0] += columns != 0 ? lowestBit(columns) : 0;
  }

  /// Clears the bits that have one of `other` within `distance`.
  EDDYLINE_HD void clearNear(const BlockBits& other, Index3 distance) {
    if (other.box.grow(distance).intersect(box).empty())
      return;
    for (int offset = 0; offset < Shape::size; offset += width) {
      const Index3 start = Shape::sampleAt(key, offset);
      const Extent3 window =
          Extent3{start, start + Index3{{width, 1, 1}}}.grow(distance).intersect(other.box);
      std::uint32_t theirs = 0;
      for (int z = window.lo[2]; z < window.hi[2] && row(offset) != 0; ++z)
        for (int y = window.lo[1]; y < window.hi[1] && theirs != (1U << width) - 1; ++y)
          theirs |= other.row(Shape::offsetOf({{0, y, z}}));
      for (; theirs != 0; theirs &= theirs - 1) {
        const int x = other.key[0] * width + lowestBit(theirs) - start[0];
        const int from = smaller(larger(x - distance[0], 0), +width);
        const int to = smaller(larger(x + distance[0] + 1, 0), +width);
        words[offset / 32] &= ~(((1U << to) - (1U << from)) << offset % 32);
      }
    }
    fitBox();
  }
};

/// The mask of the pass's gaps that are within `distance` of its valid samples.
template <class Shape, class Context>
Buffer<std::uint32_t> nearGaps(const Context& context, const PassView& pass, Index3 distance) {
  using Bits = BlockBits<Shape>;
  const auto hasValid = [=] EDDYLINE_LAMBDA(std::int64_t block) {
    return MaskView<Shape>{pass.valid}.count(static_cast<int>(block)) > 0;
  };
  const Buffer<Index3> keys =
      select<Index3>(context, pass.topology.blocks, hasValid,
                     [=] EDDYLINE_LAMBDA(std::int64_t block) { return pass.topology.keys[block]; });
  const Buffer<Bits> bits = select<Bits>(
      context, pass.topology.blocks, hasValid,
      [=] EDDYLINE_LAMBDA(std::int64_t block) { return Bits::of(pass, pass.valid, block); });
  const TopologyView<3> list{keys.data(), nullptr, static_cast<int>(keys.size())};
  const Bits* const valid = bits.data();

  Buffer<std::uint32_t> buffer = context.template allocate<std::uint32_t>(
      std::size_t{Shape::maskWords} * pass.topology.blocks);
  std::uint32_t* const near = buffer.data();
  context.forEach(pass.topology.blocks, [=] EDDYLINE_LAMBDA(std::int64_t block) {
    Bits far = Bits::of(pass, pass.gaps, block);
    if (const int own = far.box.empty() ? noBlock : list.find(far.key); own != noBlock)
      far.clearNear(valid[own], distance);
    const Extent3 around = far.box.grow(distance).coarsen(Shape::edges());
    for (int i = list.lowerBound(around.lo);
         !far.box.empty() && i < list.blocks && list.keys[i][2] < around.hi[2];) {
      const Index3 key = list.keys[i];
      if (around.contains(key)) {
        far.clearNear(valid[i++], distance);
        continue;
      }
      // Jumps to the start of the next row of keys that lies in the box.
      const int y = larger(key[1] + (key[0] < around.lo[0] ? 0 : 1), around.lo[1]);
      i = list.lowerBound(y < around.hi[1] ? Index3{{around.lo[0], y, key[2]}}
                                           : Index3{{around.lo[0], around.lo[1], key[2] + 1}});
    }
    for (int word = 0; word < Shape::maskWords; ++word)
      near[block * Shape::maskWords + word] =
          pass.gaps[block * Shape::maskWords + word] & ~far.words[word];
  });
  return buffer;
}

} // namespace eddyline::gaps
