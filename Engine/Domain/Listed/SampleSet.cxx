#include "Domain/Listed/SampleSet.h"

#include "Grid/Error.h"
#include "Grid/Threads.h"
#include "Platform/Hashes.h"

#include <algorithm>
#include <limits>

namespace eddyline {
namespace {

using Cube = std::array<std::uint64_t, 8>;

constexpr std::uint64_t firstColumn = 0x0101010101010101;

Cube cubeOf(const SampleTile& tile) {
  return bitCast<Cube>(tile.planes);
}

Index3 cornerOf(const SampleTile& tile) {
  return tile.key * TileShape::edges();
}

/// The tiles into which a cube reaches.
Extent3 keysOfCube(Index3 corner) {
  return {TileShape::keyOf(corner),
          TileShape::keyOf(corner + Index3::filled(7)) + Index3::filled(1)};
}

/// The bits of a tile whose samples lie in a box.
Cube cubeIn(const Extent3& box, Index3 corner) {
  const Extent3 part = box.shift(-corner).intersect(Extent3::ofSize(TileShape::edges()));
  Cube cube{};
  if (part.empty())
    return cube;
  const std::uint64_t rows = firstColumn >> 8 * (8 - part.size(1)) << 8 * part.lo[1];
  std::fill(cube.begin() + part.lo[2], cube.begin() + part.hi[2],
            rows * (0xFFU >> (8 - part.size(0)) << part.lo[0]));
  return cube;
}

/// The bits that are still in the cube when they have moved.
Cube shifted(const Cube& cube, Index3 by) {
  if (by == Index3{})
    return cube;
  Cube moved{};
  if (std::abs(by[0]) > 7 || std::abs(by[1]) > 7)
    return moved;
  const std::uint64_t kept = firstColumn * (by[0] > 0 ? 0xFFU >> by[0] : 0xFFU << -by[0] & 0xFFU);
  for (int z = std::max(by[2], 0); z < std::min(8 + by[2], 8); ++z) {
    std::uint64_t plane = cube[z - by[2]] & kept;
    plane = by[0] > 0 ? plane << by[0] : plane >> -by[0];
    moved[z] = by[1] > 0 ? plane << 8 * by[1] : plane >> 8 * -by[1];
  }
  return moved;
}

template <class F>
Cube combined(Cube a, const Cube& b, F operation) {
  std::transform(a.begin(), a.end(), b.begin(), a.begin(), operation);
  return a;
}

/// For each axis, and each index of a tile along it, what its parent adds to the offset in a cube
/// of parents. That cube starts at the parent of the tile's corner.
std::array<std::array<int, 8>, 3> parentOffsets(Index3 corner, const Nesting& nesting) {
  std::array<std::array<int, 8>, 3> offsets{};
  for (int axis = 0; axis < 3; ++axis)
    for (int i = 0, past = floorMod(corner[axis] + nesting.before[axis], nesting.ratio[axis]);
         i < 8; ++i)
      offsets[axis][i] = (past + i) / nesting.ratio[axis] * TileShape::stride(axis);
  return offsets;
}

/// Calls `visit(offset, parent)` for each sample of a tile, with the offset of its parent.
template <class F>
void forEachChild(const SampleTile& tile, const Nesting& nesting, F visit) {
  const auto parents = parentOffsets(cornerOf(tile), nesting);
  for (int z = 0; z < 8; ++z)
    for (std::uint64_t left = tile.planes[z]; left != 0; left &= left - 1) {
      const int bit = __builtin_ctzll(left);
      visit(64 * z + bit, parents[0][bit % 8] + parents[1][bit / 8] + parents[2][z]);
    }
}

} // namespace

Extent3 SampleTile::bounds() const {
  std::uint64_t rows = 0;
  unsigned along[3] = {};
  for (int z = 0; z < 8; ++z) {
    rows |= planes[z];
    along[2] |= planes[z] != 0 ? 1U << z : 0;
  }
  for (int y = 0; y < 8; ++y, rows >>= 8) {
    along[0] |= rows & 0xFF;
    along[1] |= (rows & 0xFF) != 0 ? 1U << y : 0;
  }
  return Extent3{Index3::generate([&](int axis) { return lowestBit(along[axis]); }),
                 Index3::generate([&](int axis) { return 32 - __builtin_clz(along[axis]); })}
      .shift(cornerOf(*this));
}

SampleSet::SampleSet(const std::vector<SampleTile>& tiles) {
  for (const SampleTile& tile : tiles)
    addCube(cornerOf(tile), cubeOf(tile));
}

void SampleSet::rehash(std::size_t slots) {
  table_.assign(slots, -1);
  for (std::size_t tile = 0; tile < tiles_.size(); ++tile)
    table_[view().slotOf(tiles_[tile].key)] = static_cast<int>(tile);
}

SampleTile& SampleSet::tileAt(Index3 key) {
  if (table_.size() < 2 * tiles_.size() + 2)
    rehash(4 * table_.size());
  int& tile = table_[view().slotOf(key)];
  if (tile < 0) {
    tile = static_cast<int>(tiles_.size());
    tiles_.push_back({key, 0, {}, {}});
  }
  return tiles_[tile];
}

void SampleSet::addCube(Index3 corner, const Cube& cube) {
  keysOfCube(corner).forEach([&](Index3 key) {
    const Cube part = shifted(cube, corner - key * TileShape::edges());
    if (part == Cube{})
      return;
    SampleTile& tile = tileAt(key);
    std::transform(part.begin(), part.end(), tile.planes, tile.planes, std::bit_or<>{});
  });
}

SampleSet::Cube SampleSet::cubeAt(Index3 corner) const {
  Cube cube{};
  keysOfCube(corner).forEach([&](Index3 key) {
    if (const SampleTile* const tile = view().find(key))
      cube = combined(cube, shifted(cubeOf(*tile), cornerOf(*tile) - corner), std::bit_or<>{});
  });
  return cube;
}

bool SampleSet::contains(Index3 sample) const {
  const SampleTile* const tile = view().find(TileShape::keyOf(sample));
  return tile != nullptr && tile->has(TileShape::offsetOf(sample));
}

std::int64_t SampleSet::count() const {
  std::int64_t sum = 0;
  for (const SampleTile& tile : tiles_)
    for (const std::uint64_t plane : tile.planes)
      sum += __builtin_popcountll(plane);
  return sum;
}

Extent3 SampleSet::bounds() const {
  Extent3 box{};
  for (const SampleTile& tile : tiles_)
    if (!box.contains(TileShape::extentOf(tile.key)))
      box = box.enclose(tile.bounds());
  return box;
}

bool SampleSet::mayMeet(const Extent3& box) const {
  bool any = false;
  box.coarsen(TileShape::edges()).forEach([&](Index3 key) {
    any = any || view().find(key) != nullptr;
  });
  return any;
}

void SampleSet::add(Index3 sample) {
  const int offset = TileShape::offsetOf(sample);
  tileAt(TileShape::keyOf(sample)).planes[offset / 64] |= std::uint64_t{1} << offset % 64;
}

void SampleSet::add(const Extent3& box) {
  box.coarsen(TileShape::edges()).forEach([&](Index3 key) {
    addCube(key * TileShape::edges(), cubeIn(box, key * TileShape::edges()));
  });
}

void SampleSet::add(const SampleSet& other, Index3 shift, const Extent3& limit) {
  if (empty() && shift == Index3{} && limit == everywhere) {
    *this = other;
    return;
  }
  for (const SampleTile& tile : other.tiles_) {
    const Index3 corner = cornerOf(tile) + shift;
    addCube(corner, combined(cubeOf(tile), cubeIn(limit, corner), std::bit_and<>{}));
  }
}

int SampleSet::number() {
  std::sort(tiles_.begin(), tiles_.end(),
            [](const SampleTile& a, const SampleTile& b) { return a.key < b.key; });
  tiles_.shrink_to_fit();
  rehash(table_.size());
  std::int64_t sum = 0;
  print_ = 0;
  for (SampleTile& tile : tiles_) {
    print_ =
        hashOf(print_, hashOf(tile.key),
               checksumOf(reinterpret_cast<const std::byte*>(tile.planes), sizeof tile.planes));
    tile.first = static_cast<int>(sum);
    for (int z = 0; z < 8; ++z) {
      tile.before[z] = static_cast<std::uint16_t>(sum - tile.first);
      sum += __builtin_popcountll(tile.planes[z]);
    }
    if (sum > std::numeric_limits<int>::max())
      fail("One rank has over 2^31 samples of a mesh, or beside other levels. Use more ranks.");
  }
  return size_ = static_cast<int>(sum);
}

template <class F>
SampleSet SampleSet::filtered(int threads, F keep) const {
  std::vector<Cube> kept(tiles_.size());
  parallelFor(threads, static_cast<std::int64_t>(kept.size()), [&](std::int64_t i) {
    kept[i] = combined(cubeOf(tiles_[i]), keep(tiles_[i]), std::bit_and<>{});
  });
  SampleSet set;
  for (std::size_t i = 0; i < kept.size(); ++i)
    set.addCube(cornerOf(tiles_[i]), kept[i]);
  return set;
}

SampleSet SampleSet::within(const Extent3& box) const {
  return filtered(1, [&](const SampleTile& tile) { return cubeIn(box, cornerOf(tile)); });
}

SampleSet SampleSet::within(const SampleSet& other) const {
  return filtered(1, [&](const SampleTile& tile) { return other.cubeAt(cornerOf(tile)); });
}

SampleSet SampleSet::without(const SampleSet& other) const {
  return filtered(1, [&](const SampleTile& tile) {
    return combined(cubeOf(tile), other.cubeAt(cornerOf(tile)), std::bit_xor<>{});
  });
}

SampleSet SampleSet::dilated(Index3 reach) const {
  SampleSet set = *this;
  for (int axis = 0; axis < 3; ++axis)
    for (int left = reach[axis]; left > 0; left -= 8) {
      const int steps = std::min(left, 8);
      for (const SampleTile& tile : std::vector(set.tiles_))
        for (const int side : {-8, 0, 8}) {
          Cube spread{};
          for (int by = std::max(-steps, side - 7); by <= std::min(steps, side + 7); ++by)
            spread = combined(spread, shifted(cubeOf(tile), Index3::along(axis, by - side)),
                              std::bit_or<>{});
          set.addCube(cornerOf(tile) + Index3::along(axis, side), spread);
        }
    }
  return set;
}

SampleSet SampleSet::coarsened(const Nesting& nesting, int threads) const {
  std::vector<Cube> parents(tiles_.size());
  parallelFor(threads, static_cast<std::int64_t>(parents.size()), [&](std::int64_t i) {
    forEachChild(tiles_[i], nesting, [&](int, int parent) {
      parents[i][parent / 64] |= std::uint64_t{1} << parent % 64;
    });
  });
  SampleSet set;
  for (std::size_t i = 0; i < parents.size(); ++i)
    set.addCube(nesting(cornerOf(tiles_[i])), parents[i]);
  return set;
}

SampleSet SampleSet::childrenOf(const SampleSet& parents, const Nesting& nesting,
                                int threads) const {
  return filtered(threads, [&](const SampleTile& tile) {
    const Cube there = parents.cubeAt(nesting(cornerOf(tile)));
    Cube kept{};
    if (there != Cube{})
      forEachChild(tile, nesting, [&](int offset, int parent) {
        kept[offset / 64] |= (there[parent / 64] >> parent % 64 & 1) << offset % 64;
      });
    return kept;
  });
}

} // namespace eddyline
