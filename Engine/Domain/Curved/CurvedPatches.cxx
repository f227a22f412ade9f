#include "Domain/Curved/CurvedPatches.h"

#include "Domain/Blanking.h"
#include "Domain/Conflicts.h"
#include "Domain/Join.h"
#include "Grid/Threads.h"

namespace eddyline {
namespace {

/// 1 along the axes on which a patch has several points.
Index3 extendsAlong(const PatchGeometry& patch) {
  return Index3::generate(
      [&](int axis) { return patch.size[axis] + patch.thick[axis] > 1 ? 1 : 0; });
}

} // namespace

CurvedPatches::CurvedPatches(Communicator& ranks, const std::vector<Leaf>& leaves,
                             const DomainOptions& options, AtlasCache& atlases, int threads)
    : forSurface_(options.forSurface) {
  const bool any = std::any_of(leaves.begin(), leaves.end(),
                               [](const Leaf& leaf) { return !leaf.positions.empty(); });
  if (!ranks.combine(any, std::logical_or<>{}))
    return;
  if (!options.coordinates.isCartesian() && options.coordinates.kind != Coordinates::automatic)
    fail("Coordinates applies to images and rectilinear grids, and the points of a curvilinear "
         "grid are "
         "always Cartesian. Set it to Cartesian; or in the NetCDF reader, untick Spherical "
         "Coordinates.");
  const AtlasCache::Entry entry = atlases.find(ranks, leaves, options, threads);
  atlas_ = entry.atlas;
  print_ = entry.print;
  for (int leaf = 0; leaf < static_cast<int>(leaves.size()) && options.needs != Needs::indices;
       ++leaf) {
    positions_.push_back(atlas_->cells.count(leaf) > 0 ? atlas_->cells.at(leaf)
                                                       : leaves[leaf].positions);
    for (ArrayRef& array : positions_.back())
      array.identity = entry.identityOf(leaf);
  }
}

void CurvedPatches::dropRivalSeams(Communicator& ranks, PatchStore& store, int threads) {
  Contacts contacts;
  for (const Chart& chart : atlas_->charts)
    for (const Seam& seam : chart.seams)
      if (seam.a < seam.b) {
        const IndexTransform toA = inSamples(seam.toA, store.geometry()[seam.a].thick);
        const bool isWhole =
            seam.shared == chart.extent.intersect(seam.toA(atlas_->charts[seam.b].extent));
        contacts.pairs.push_back(
            {seam.a, seam.b, toA.shift, isWhole, 0, false, toA.axes, toA.signs});
      }
  if (!markConflicts(ranks, store, contacts.pairs, threads))
    return;
  const std::vector<int> groups = groupPatches(store.geometry(), contacts);
  fewerSeams_ = atlas_->charts;
  for (Chart& chart : fewerSeams_) {
    const auto isRival = [&](const Seam& seam) { return groups[seam.a] != groups[seam.b]; };
    chart.seams.erase(std::remove_if(chart.seams.begin(), chart.seams.end(), isRival),
                      chart.seams.end());
    for (const Seam& seam : chart.seams)
      version_ = mixBits(version_ + seam.b) + 1;
    version_ = mixBits(version_) + 1;
  }
}

void CurvedPatches::shape(Lattice& lattice, const PatchGeometry& patch) const {
  const int number = lattice.members[0].patch;
  const Atlas::Member& member = atlas_->members[number];
  const Atlas::Family& family = atlas_->families.at(member.first);
  Lattice::Curved& curved = lattice.curved.emplace();
  curved.familySize = inSamples(family.bounds, member.toFamily.reorder(patch.thick)).size();
  curved.size = member.toFamily.inverse().reorder(curved.familySize);
  curved.mirrored = member.toFamily.mirrors() != (family.handedness < 0);
  curved.normal = lattice.flat(0) || lattice.flat(1) || lattice.flat(2)
                      ? family.flatBounds.flatAxis()
                  : family.isGlobe ? -1
                                   : 2;
  curved.hasSeams = !charts()[number].seams.empty();
  lattice.cycle = lattice.extent.grow(
      Index3::generate([&](int axis) { return lattice.flat(axis) ? 0 : patch.thick[axis]; }));
  for (const Face& end : member.periodicEnds) {
    if (end.side == 0 ? patch.core.lo[end.axis] > 0
                      : patch.core.hi[end.axis] < patch.size[end.axis])
      fail("A periodic end of a curvilinear grid has ghosts, so the period is not known. Crop them "
           "with Extract Subset.");
    (end.side == 0 ? lattice.cycle.lo : lattice.cycle.hi)[end.axis] =
        (end.side == 0 ? lattice.extent.lo : lattice.extent.hi)[end.axis];
  }
}

std::int64_t CurvedPatches::yieldToEarlier(Lattice& lattice, const Leaf& leaf,
                                           PatchStore& store) const {
  const Lattice::Member& member = lattice.members[0];
  const PatchGeometry& patch = store.geometry()[member.patch];
  // The cubes between samples have their middles at cells if the samples are points, and else at
  // points. Along a flat axis the middles are at the samples.
  const Index3 between = extendsAlong(patch) - patch.thick;
  const Index3 ofCubes = Index3::generate(
      [&](int axis) { return lattice.flat(axis) ? patch.thick[axis] : between[axis]; });
  const Index3 toCorner =
      Index3::generate([&](int axis) { return lattice.flat(axis) ? 0 : -patch.thick[axis]; });
  Boxes copies;
  for (const ChartPart& part : unfold(charts(), member.patch, {})) {
    if (part.precedes) {
      copies.push_back(inSamples(part.box, patch.thick));
      if (const Extent3 cubes = inSamples(part.box, ofCubes); !cubes.empty())
        lattice.curved->sharedCubes.push_back(cubes.shift(toCorner + member.extent.lo));
    }
    const Extent3 core = inSamples(part.toChart, {})(store.geometry()[part.patch].core);
    if (Bytes& flags = store.blanked(patch.leaf); !flags.empty())
      unblankGhostCells(leaf, core.cells().intersect(inSamples(part.box, between)), flags);
  }
  return member.extent.count() - countOf(without(Extent3::ofSize(patch.size), copies));
}

std::int64_t CurvedPatches::join(Communicator& ranks, const std::vector<Leaf>& leaves,
                                 PatchStore& store, std::vector<Lattice>& lattices, int threads) {
  if (!atlas_)
    return 0;
  dropRivalSeams(ranks, store, threads);
  std::atomic<std::int64_t> copies = 0;
  parallelFor(threads, static_cast<std::int64_t>(lattices.size()), [&](std::int64_t i) {
    const int number = lattices[i].members[0].patch;
    const PatchGeometry& patch = store.geometry()[number];
    if (patch.curved)
      shape(lattices[i], patch);
    if (patch.curved && store.isLocal(number))
      copies += yieldToEarlier(lattices[i], leaves[patch.leaf], store);
  });
  return ranks.combine(copies.load(), std::plus<>{});
}

std::vector<HaloEntry> CurvedPatches::planHalo(const GridInput& grid,
                                               const GridInput::Placement& placed,
                                               const PatchStore& store, Index3 reach) const {
  const int number = placed.lattice->members[0].patch;
  if (!store.isLocal(number) || charts()[number].seams.empty())
    return {};
  const auto homeOf = [&](int patch) {
    const GridInput::Placement* const home = lastReached(
        grid.lattices.data(), grid.lattices.size(), [&](const GridInput::Placement& other) {
          return other.lattice->members[0].patch <= patch;
        });
    return home->toGrid.after({home->lattice->members[0].extent.lo});
  };
  const Index3 thick = store.geometry()[number].thick,
               layers = placed.toGrid.inverse().reorder(grid.toGrid(reach));
  std::vector<HaloEntry> entries;
  for (const ChartPart& part : unfold(charts(), number, layers + layers, forSurface_))
    if (const Extent3 box = inSamples(part.box, thick); !box.empty()) {
      const IndexTransform toChart = inSamples(part.toChart, thick), home = homeOf(part.patch);
      entries.push_back({{part.patch, toChart.inverse()(box)},
                         home,
                         homeOf(number).after(toChart).after(home.inverse()),
                         part.translation,
                         part.precedes});
    }
  return entries;
}

} // namespace eddyline
