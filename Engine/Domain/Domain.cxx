#include "Domain/Domain.h"

#include "Domain/Conflicts.h"
#include "Domain/Halo.h"
#include "Domain/Join.h"

#include <algorithm>

namespace eddyline {
namespace {

/// Each lattice has at least this many samples around it to itself. While halos are no deeper, its
/// place does not depend on them, so a change of properties finds it where it was.
constexpr int latticeMargin = 32;

/// The grid that takes the lattice, whose flat axis, if it has one, comes last.
GridInput& gridFor(std::vector<GridInput>& grids, const Lattice& lattice) {
  const bool planar = lattice.flat(0) || lattice.flat(1) || lattice.flat(2);
  const Index3 axes = !planar || lattice.flat(2) ? Index3{{0, 1, 2}}
                      : lattice.flat(1)          ? Index3{{0, 2, 1}}
                                                 : Index3{{1, 2, 0}};
  const auto found = std::find_if(grids.begin(), grids.end(), [&](const GridInput& grid) {
    return grid.planar == planar && grid.axes == axes &&
           grid.lattices.back().lift < std::numeric_limits<int>::max() / 2;
  });
  return found != grids.end() ? *found : grids.emplace_back(GridInput{{{}, planar}, axes, {}});
}

/// Puts patches that are in the coordinates of `lattice` above those that the grid has.
void stack(GridInput& grid, const Lattice& lattice, std::vector<Patch> patches, Index3 reach) {
  const Index3 margin =
      Index3::generate([&](int axis) { return std::max(reach[axis] + 1, latticeMargin); });
  GridInput::Placement placed{&lattice, 0, {}};
  const Extent3 keys = grid.place(placed, lattice.extent.enclose(lattice.cycle))
                           .grow(grid.toGrid(margin))
                           .coarsen(grid.edge());
  const int keysUp = grid.lattices.empty() ? 0 : grid.lattices.back().keys.hi[2] - keys.lo[2];
  placed = {&lattice, keysUp * grid.edge()[2], keys.shift(Index3::along(2, keysUp))};
  grid.lattices.push_back(placed);
  for (Patch& patch : patches) {
    patch.extent = {grid.turn(patch.extent.lo), grid.turn(patch.extent.hi)};
    patch.index = patch.index.permute(grid.axes);
    patch.origin = grid.turn(patch.origin);
    patch.shift(Index3::along(2, placed.lift));
    grid.patches.push_back(std::move(patch));
  }
}

} // namespace

Domain::Domain(Communicator& ranks, const std::vector<Leaf>& leaves, const DomainOptions& options,
               int threads)
    : store_(ranks, leaves, threads) {
  const std::vector<PatchGeometry>& patches = store_.geometry();
  for (const PatchGeometry& patch : patches) {
    int components = 0;
    for (const ArrayRef& array : patch.arrays) {
      components += array.components;
      computesInDouble_ = computesInDouble_ || !fitsFloat(array.type);
      resultsInDouble_ = resultsInDouble_ || bytesOf(array.type) == 8;
    }
    if (components_ != 0 && components != components_)
      fail("The array has ", components_, " components in one patch and ", components,
           " in another. Extract the blocks in which it is the same.");
    components_ = components;
  }

  if (options.joinPatches) {
    Contacts contacts(patches, threads);
    warning_ = contacts.warning;
    const std::vector<Contact> conflicts = findConflicts(ranks, store_, contacts.pairs, threads);
    lattices_ = joinPatches(patches, std::move(contacts), conflicts);
  } else {
    lattices_ = separatePatches(patches);
  }
  wrapLattices(lattices_, options.periodic, options.periodicEndsCoincide);
}

bool Domain::isFlat(int axis) const {
  return std::all_of(lattices_.begin(), lattices_.end(),
                     [&](const Lattice& lattice) { return lattice.flat(axis); });
}

bool Domain::isSheared() const {
  for (const Lattice& lattice : lattices_)
    for (int a = 0; a < 3; ++a)
      if (const int b = (a + 1) % 3; !lattice.flat(a) && !lattice.flat(b) &&
                                     std::abs(dot(normalised(lattice.steps[a]),
                                                  normalised(lattice.steps[b]))) > spacingTolerance)
        return true;
  return false;
}

std::vector<GridInput> Domain::makeGrids(Index3 reach) {
  std::vector<std::vector<HaloPart>> halos;
  std::vector<PatchPart> parts;
  for (const Lattice& lattice : lattices_)
    for (const HaloPart& part : halos.emplace_back(findHalo(lattice, store_, reach)))
      parts.push_back(part.source);
  std::vector<Patch> fetched = store_.fetch(parts);

  std::vector<GridInput> grids;
  auto nextFetched = fetched.begin();
  for (std::size_t number = 0; number < lattices_.size(); ++number) {
    // All ranks order patches alike, so they agree on who owns a sample that several hold.
    std::vector<Patch> patches;
    auto part = halos[number].begin();
    const auto addHaloWhile = [&](auto condition) {
      for (; part != halos[number].end() && condition(); ++part)
        patches.emplace_back(std::move(*nextFetched++)).shift(part->offset);
    };
    for (const Lattice::Member& member : lattices_[number].members) {
      if (store_.isLocal(member.patch))
        patches.emplace_back(store_.local(member.patch)).shift(member.extent.lo);
      addHaloWhile([&] { return !part->image && part->source.patch == member.patch; });
    }
    addHaloWhile([] { return true; });
    GridInput& grid = gridFor(grids, lattices_[number]);
    stack(grid, lattices_[number], std::move(patches), reach);
    const Index3 blocks =
        grid.place(grid.lattices.back(), lattices_[number].extent).coarsen(grid.edge()).size();
    denseBlocks_ += 1.0 * blocks[0] * blocks[1] * blocks[2];
  }
  return grids;
}

} // namespace eddyline
