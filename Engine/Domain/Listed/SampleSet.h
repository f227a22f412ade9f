// Any set of samples, as bits in the tiles that hold some of them. Its memory follows the samples,
// however large the box around them is.
//
//     table   | -1 | 2 | -1 | 0 | 1 | ...      a hash table of the tiles' keys
//     tiles   | key, 8 x 8 x 8 bits, the number of the first sample | ...
#pragma once

#include "Index/BlockShape.h"

#include <array>
#include <vector>

namespace eddyline {

using TileShape = BlockShape<8, 8, 8>;

struct SampleTile {
  Index3 key;
  int first;               ///< The number of the tile's first sample in its set.
  std::uint64_t planes[8]; ///< A bit for each sample, by its offset.
  std::uint16_t before[8]; ///< The tile's samples before each plane.

  EDDYLINE_HD bool has(int offset) const { return (planes[offset / 64] >> offset % 64 & 1) != 0; }

  /// The number of a sample in the set, or -1.
  EDDYLINE_HD int numberOf(int offset) const {
    const std::uint64_t below = planes[offset / 64] & ((std::uint64_t{1} << offset % 64) - 1);
    return has(offset) ? first + before[offset / 64] + countBits(std::uint32_t(below)) +
                             countBits(std::uint32_t(below >> 32))
                       : -1;
  }

  /// The sample with that number in the set, which has to be in this tile.
  EDDYLINE_HD Index3 sampleOf(int number) const {
    int left = number - first;
    const auto z =
        static_cast<int>(lastReached(before, 8, [&](int count) { return count <= left; }) - before);
    left -= before[z];
    int bit = 0;
    EDDYLINE_UNROLL
    for (int width = 32; width > 0; width /= 2)
      if (const int count = countBits(std::uint32_t(planes[z] >> bit) & ~0U >> (32 - width));
          count <= left) {
        left -= count;
        bit += width;
      }
    return TileShape::sampleAt(key, 64 * z + bit);
  }

  /// Calls `visit(sample, number)` in the order of the numbers.
  template <class F>
  void forEach(F visit) const {
    int number = first;
    for (int z = 0; z < 8; ++z)
      for (std::uint64_t left = planes[z]; left != 0; left &= left - 1)
        visit(TileShape::sampleAt(key, 64 * z + __builtin_ctzll(left)), number++);
  }

  /// The box around the tile's samples.
  Extent3 bounds() const;
};

EDDYLINE_HD std::uint64_t hashOfKey(Index3 key) {
  return mixBits(key[0] + key[1] * (std::int64_t{1} << 21) + key[2] * std::uint64_t{1ULL << 42});
}

struct SampleSetView {
  const SampleTile* tiles;
  const int* table;
  int tileCount;
  unsigned lastSlot; ///< The table's size is a power of two, and this is one less.

  /// Where a key is in the table, or would go.
  EDDYLINE_HD unsigned slotOf(Index3 key) const {
    auto slot = static_cast<unsigned>(hashOfKey(key));
    while (table[slot &= lastSlot] >= 0 && tiles[table[slot]].key != key)
      ++slot;
    return slot;
  }

  EDDYLINE_HD const SampleTile* find(Index3 key) const {
    const int tile = table[slotOf(key)];
    return tile < 0 ? nullptr : tiles + tile;
  }

  /// The tile of the sample with that number.
  EDDYLINE_HD const SampleTile* tileOf(int number) const {
    return lastReached(tiles, tileCount,
                       [&](const SampleTile& tile) { return tile.first <= number; });
  }
};

/// Finds the numbers of samples, and remembers a cube of tiles, `Edge` along each axis.
template <int Edge = 1>
class SampleFinder {
public:
  EDDYLINE_HD explicit SampleFinder(const SampleSetView& set) : set_(set) {}

  /// Returns -1 for a sample that is not in the set.
  EDDYLINE_HD int operator()(Index3 sample) {
    const Index3 key = TileShape::keyOf(sample);
    Known& known = known_[Remembered::offsetOf(key)];
    if (key != known.key)
      known = {key, set_.find(key)};
    return known.tile != nullptr ? known.tile->numberOf(TileShape::offsetOf(sample)) : -1;
  }

private:
  using Remembered = BlockShape<Edge, Edge, Edge>;
  struct Known {
    Index3 key{{1 << 30}};
    const SampleTile* tile = nullptr;
  };

  const SampleSetView& set_;
  Known known_[Remembered::size];
};

/// Takes a sample of one lattice to the sample of the same or a coarser one in which it lies.
struct Nesting {
  Index3 before{}, ratio{{1, 1, 1}}, after{};

  bool isSame() const { return ratio == Index3::filled(1); }
  EDDYLINE_HD Index3 operator()(Index3 at) const { return (*this)(Extent3::at(at)).lo; }
  EDDYLINE_HD Extent3 operator()(const Extent3& box) const {
    return box.shift(before).coarsen(ratio).shift(after);
  }
  /// The fine samples that lie in a box of coarse ones.
  EDDYLINE_HD Extent3 children(const Extent3& box) const {
    return box.shift(-after).refine(ratio).shift(-before);
  }
  /// Whether a fine point lies at a coarse one.
  bool isFirstChild(Index3 at) const { return children((*this)(Extent3::at(at))).lo == at; }
};

class SampleSet {
public:
  static constexpr Extent3 everywhere{Index3::filled(-(1 << 30)), Index3::filled(1 << 30)};

  SampleSet() = default;
  /// The union of the tiles.
  explicit SampleSet(const std::vector<SampleTile>& tiles);

  const std::vector<SampleTile>& tiles() const { return tiles_; }
  const std::vector<int>& table() const { return table_; }
  SampleSetView view() const {
    return {tiles_.data(), table_.data(), static_cast<int>(tiles_.size()),
            static_cast<unsigned>(table_.size() - 1)};
  }

  bool empty() const { return tiles_.empty(); }
  bool contains(Index3 sample) const;
  std::int64_t count() const;
  Extent3 bounds() const;
  /// Whether the set has a tile that reaches into a small box.
  bool mayMeet(const Extent3& box) const;

  void add(Index3 sample);
  void add(const Extent3& box);
  /// Adds the samples of `other`, moved by `shift`, that then lie in `limit`.
  void add(const SampleSet& other, Index3 shift = {}, const Extent3& limit = everywhere);

  /// Sorts the tiles and numbers the samples, until more are added. Returns how many there are.
  int number();
  /// As number() has found them: how many samples there are, and a hash of them.
  int size() const { return size_; }
  std::uint64_t print() const { return print_; }

  SampleSet within(const Extent3& box) const;
  SampleSet within(const SampleSet& other) const;
  SampleSet without(const SampleSet& other) const;
  /// With all samples that lie up to `reach` away along each axis.
  SampleSet dilated(Index3 reach) const;
  /// The coarser samples in which this set's lie.
  SampleSet coarsened(const Nesting& nesting, int threads) const;
  /// The samples of this set that lie in one of `parents`.
  SampleSet childrenOf(const SampleSet& parents, const Nesting& nesting, int threads) const;

private:
  /// A bit for each sample of a cube with a tile's size, which may lie anywhere.
  using Cube = std::array<std::uint64_t, 8>;

  SampleTile& tileAt(Index3 key);
  void rehash(std::size_t slots);
  void addCube(Index3 corner, const Cube& cube);
  Cube cubeAt(Index3 corner) const;
  /// Keeps of each tile the bits that `keep(tile)` returns.
  template <class F>
  SampleSet filtered(int threads, F keep) const;

  std::vector<SampleTile> tiles_; ///< Each has some sample.
  std::vector<int> table_{-1};
  int size_ = 0;
  std::uint64_t print_ = 0;
};

} // namespace eddyline
