// Which gaps have a valid sample within some distance along every axis.
//
// Each block with gaps looks at the blocks with valid samples around it, until none of its gaps is
// left. So the cost depends on the blocks that exist, and not on the empty space between them.
#include "Grid/Threads.h"
#include "Operators/FillGaps/Gaps.h"

namespace eddyline::gaps {
namespace {

/// The bits of one block, and the box around those that are set.
template <class Shape>
struct BoxedBits : BlockBits {
  static constexpr int width = Shape::edge(0);
  static constexpr std::uint32_t wholeRow = (1U << width) - 1;

  Extent3 box{};

  explicit BoxedBits(const BlockBits& bits) : BlockBits(bits) { fitBox(); }

  std::uint32_t row(int offset) const { return words[offset / 32] >> offset % 32 & wholeRow; }

  void fitBox() {
    box = {};
    for (int offset = 0; offset < Shape::size; offset += width)
      if (const std::uint32_t bits = row(offset); bits != 0)
        box = box.enclose(
            Extent3{{{lowestBit(bits), 0, 0}}, {{32 - __builtin_clz(bits), 1, 1}}}.shift(
                Shape::sampleAt(key, offset)));
  }

  /// Clears the bits that have one of `other` within `distance`.
  void clearNear(const BoxedBits& other, Index3 distance) {
    if (other.box.grow(distance).intersect(box).empty())
      return;
    for (int offset = 0; offset < Shape::size; offset += width) {
      const Index3 start = Shape::sampleAt(key, offset);
      const Extent3 window =
          Extent3{start, start + Index3{{width, 1, 1}}}.grow(distance).intersect(other.box);
      std::uint32_t theirs = 0;
      for (int z = window.lo[2]; z < window.hi[2] && row(offset) != 0; ++z)
        for (int y = window.lo[1]; y < window.hi[1] && theirs != wholeRow; ++y)
          theirs |= other.row(Shape::offsetOf({{0, y, z}}));
      for (; theirs != 0; theirs &= theirs - 1) {
        const int x = other.key[0] * width + lowestBit(theirs) - start[0];
        const int from = std::clamp(x - distance[0], 0, width);
        const int to = std::clamp(x + distance[0] + 1, 0, width);
        words[offset / 32] &= ~(((1U << to) - (1U << from)) << offset % 32);
      }
    }
    fitBox();
  }
};

template <class Shape>
void dropFarGapsIn(Findings& findings, Index3 distance, int threads) {
  const auto byKey = [](const BlockBits& a, const BlockBits& b) { return a.key < b.key; };
  std::sort(findings.valid.begin(), findings.valid.end(), byKey);
  const std::vector<BoxedBits<Shape>> valid(findings.valid.begin(), findings.valid.end());
  const auto from = [&](Index3 key) {
    return std::lower_bound(valid.begin(), valid.end(), BlockBits{key, {}}, byKey);
  };
  parallelFor(threads, static_cast<std::int64_t>(findings.blocks.size()), [&](std::int64_t i) {
    GapBlock& block = findings.blocks[i];
    BlockBits gaps{block.key, {}};
    std::copy_n(block.gaps, Shape::maskWords, gaps.words);
    BoxedBits<Shape> far(gaps);
    if (const auto own = from(far.key); own != valid.end())
      far.clearNear(*own, distance); // The block's own samples mostly clear all its gaps.
    const Extent3 around = far.box.grow(distance).coarsen(Shape::edges());
    for (auto next = from(around.lo);
         !far.box.empty() && next != valid.end() && next->key[2] < around.hi[2];) {
      const Index3 key = next->key;
      if (around.contains(key)) {
        far.clearNear(*next++, distance);
        continue;
      }
      // Jumps to the start of the next row of keys that lies in the box.
      const int y = std::max(key[1] + (key[0] < around.lo[0] ? 0 : 1), around.lo[1]);
      next = from(y < around.hi[1] ? Index3{{around.lo[0], y, key[2]}}
                                   : Index3{{around.lo[0], around.lo[1], key[2] + 1}});
    }
    for (int word = 0; word < Shape::maskWords; ++word) {
      block.gaps[word] &= ~far.words[word];
      block.unknown[word] &= ~far.words[word];
    }
  });
}

} // namespace

void dropFarGaps(Findings& findings, bool planar, Index3 distance, int threads) {
  planar ? dropFarGapsIn<PlaneBlock>(findings, distance, threads)
         : dropFarGapsIn<VolumeBlock>(findings, distance, threads);
  const auto isEmpty = [](const GapBlock& block) {
    return std::inner_product(block.gaps, std::end(block.gaps), block.rim, 0U, std::bit_or<>{},
                              std::bit_or<>{}) == 0;
  };
  findings.blocks.erase(std::remove_if(findings.blocks.begin(), findings.blocks.end(), isEmpty),
                        findings.blocks.end());
}

} // namespace eddyline::gaps
