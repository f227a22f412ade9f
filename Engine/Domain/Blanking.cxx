#include "Domain/Blanking.h"

#include "Domain/Samples.h"
#include "Grid/Threads.h"

#include <numeric>

namespace eddyline {

Bytes blank(const Leaf& leaf, Patch& patch, int threads) {
  if (leaf.otherFlags == nullptr)
    return {};
  const Extent3 points = Extent3::ofSize(leaf.points.size());
  const Extent3 cells = points.cells();
  const FlatIndex<3> others = FlatIndex<3>::over(leaf.cells ? points : cells);
  std::atomic<bool> any = false;
  parallelFor(threads, (leaf.cells ? points : cells).size(2), [&](std::int64_t z) {
    const std::uint8_t* const plane = leaf.otherFlags + z * others.stride[2];
    const std::uint8_t all =
        std::accumulate(plane, plane + others.stride[2], std::uint8_t{0}, std::bit_or<>{});
    if ((all & leaf.otherHiddenFlag) != 0)
      any = true;
  });
  if (!any)
    return {};

  Patch flagsAlone = patch;
  flagsAlone.selectors.clear();
  Bytes flags(patch.extent.count());
  const Extent3 corners =
      Extent3::ofSize(Index3::filled(1) + (leaf.cells ? points.size() - cells.size() : Index3{}));
  const std::uint8_t hidden = leaf.cells ? invalidState | wallState : hiddenCellState;
  const Extent3 lines = patch.extent.lineStarts();
  parallelFor(threads, lines.count(), [&](std::int64_t line) {
    const Index3 start = lines.point(line);
    auto* const states = reinterpret_cast<std::uint8_t*>(&flags[patch.index(start)]);
    readStates(flagsAlone, start, patch.extent.size(0), states);
    if (cells.contains(start))
      corners.forEach([&](Index3 corner) {
        const std::uint8_t* const theirs = leaf.otherFlags + others(start + corner);
        for (int x = 0; x < cells.size(0); ++x)
          states[x] |= (theirs[x] & leaf.otherHiddenFlag) != 0 ? hidden : 0;
      });
  });
  patch.flags = ArrayRef{flags.data(), ScalarType::uint8}.packed(patch.extent.size());
  patch.invalidFlag = invalidState;
  patch.hiddenFlag = wallState;
  patch.duplicateFlag = duplicateState;
  patch.hiddenCellFlag = hiddenCellState;
  return flags;
}

void unblankGhostCells(const Leaf& leaf, const Extent3& cells, Bytes& flags) {
  if (leaf.cells)
    return;
  const Extent3 points = Extent3::ofSize(leaf.points.size());
  cells.intersect(points.cells()).forEach([&](Index3 at) {
    if ((leaf.otherFlags[FlatIndex<3>::over(points.cells())(at)] & leaf.otherDuplicateFlag) != 0)
      flags[FlatIndex<3>::over(points)(at)] &= ~std::byte{hiddenCellState};
  });
}

} // namespace eddyline
