// Medians of large windows. The values of a tile are sorted once, and a set of them is a bit for
// each rank. A window is the intersection of a slab along each axis, and its median the middle bit.
#pragma once

#include "Operators/Smooth/Window.h"

namespace eddyline {

template <class Shape, class Real>
struct RankedTile {
  static constexpr int slabs = Shape::edge(0) + Shape::edge(1) + Shape::edge(2);

  WindowTile<Shape, Real> tile;
  const Real* sorted = nullptr;
  /// The bit sets: for each axis one for each layer of the tile, and then one for each slab.
  std::uint32_t* sets = nullptr;
  Index3 size = tile.size();
  /// The words in a set. An odd number keeps the sets in different banks of a GPU's shared memory.
  int words = ceilDiv(tile.count(), 32) | 1;
  int layers = size[0] + size[1] + size[2];

  /// The three layers of a place in the tile, in a byte each.
  EDDYLINE_HD int layersOf(Index3 at) const {
    return at[0] | (size[0] + at[1]) << 8 | (size[0] + size[1] + at[2]) << 16;
  }

  /// Calls `setBit(word, bit)` to add a valid value to its layers, which start as empty.
  template <class F>
  EDDYLINE_HD void add(int rank, int itsLayers, F setBit) const {
    EDDYLINE_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      setBit(sets[(itsLayers >> 8 * axis & 255) * words + (rank >> 5)], 1U << (rank & 31));
  }

  /// Joins the layers of a slab into one word of its set. Call it once all values are added.
  EDDYLINE_HD void joinLayers(int slab, int word) const {
    const int axis = slab < Shape::edge(0) ? 0 : slab < Shape::edge(0) + Shape::edge(1) ? 1 : 2;
    const int first =
        slab + 2 * ((axis > 0 ? tile.radius[0] : 0) + (axis > 1 ? tile.radius[1] : 0));
    const int radius = axis == 0 ? tile.radius[0] : axis == 1 ? tile.radius[1] : tile.radius[2];
    std::uint32_t bits = 0;
    for (int layer = first; layer <= first + 2 * radius; ++layer)
      bits |= sets[layer * words + word];
    sets[(layers + slab) * words + word] = bits;
  }

  /// The median of the window at `offset`. `allValid` promises that the whole tile is valid.
  EDDYLINE_HD Real median(int offset, bool allValid) const {
    const Index3 at = Shape::local(offset);
    const int count = words;
    const std::uint32_t* const x = sets + (layers + at[0]) * count;
    const std::uint32_t* const y = sets + (layers + Shape::edge(0) + at[1]) * count;
    const std::uint32_t* const z =
        sets + (layers + Shape::edge(0) + Shape::edge(1) + at[2]) * count;
    int valid = allValid
                    ? (2 * tile.radius[0] + 1) * (2 * tile.radius[1] + 1) * (2 * tile.radius[2] + 1)
                    : 0;
    for (int word = 0; word < count && !allValid; ++word)
      valid += countBits(x[word] & y[word] & z[word]);
    if (valid == 0)
      return 0;

    int word = 0, before = (valid - 1) / 2;
    std::uint32_t bits = x[0] & y[0] & z[0];
    for (; countBits(bits) <= before; bits = x[word] & y[word] & z[word]) {
      before -= countBits(bits);
      ++word;
    }
    for (; before > 0; --before)
      bits &= bits - 1;
    const Real lower = sorted[32 * word + lowestBit(bits)];
    if (valid % 2 != 0)
      return lower;
    for (bits &= bits - 1; bits == 0; bits = x[word] & y[word] & z[word])
      ++word;
    return meanOf(lower, sorted[32 * word + lowestBit(bits)]);
  }
};

} // namespace eddyline
