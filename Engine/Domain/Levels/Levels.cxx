#include "Domain/Levels/Levels.h"

#include "Domain/BoxTree.h"
#include "Domain/Levels/Nestings.h"

#include <optional>
#include <set>

namespace eddyline {
namespace {

/// What one patch of a finer lattice covers of a lattice, in the indices of the latter.
struct Covered {
  Extent3 samples;
  Extent3 cubes; ///< The cubes that reach into the finer patch.
};

Index3 flatAxes(const Lattice& lattice) {
  return Index3::generate([&](int axis) { return lattice.flat(axis) ? 1 : 0; });
}

Covered coveredBy(const Lattice& coarse, const Lattice& fine, const Extent3& box, Index3 thick) {
  const Tensor<double> dual = dualOf(coarse.basis);
  Covered covered{};
  for (int axis = 0; axis < 3; ++axis) {
    double low = dot(dual[axis], fine.origin - coarse.origin);
    double high = low;
    for (int own = 0; own < 3; ++own) {
      const double slope = dot(dual[axis], fine.basis[own]);
      const double ends[2] = {slope * (box.lo[own] - thick[own] / 2.0),
                              slope * (box.hi[own] - 1 + thick[own] / 2.0)};
      low += std::min(ends[0], ends[1]);
      high += std::max(ends[0], ends[1]);
    }
    if (coarse.flat(axis) && thick[axis] != 0) { // One layer of cells is covered by any part of it.
      low -= 0.5 - 2 * positionTolerance;
      high += 0.5 - 2 * positionTolerance;
    }
    const auto index = [](double x) {
      return static_cast<int>(std::clamp(x, -2.0 * maxAxisSamples, 2.0 * maxAxisSamples));
    };
    covered.samples.lo[axis] = index(std::ceil(low - positionTolerance));
    covered.samples.hi[axis] = index(std::floor(high + positionTolerance)) + 1;
    covered.cubes.lo[axis] =
        coarse.flat(axis) ? covered.samples.lo[axis] : index(std::floor(low + positionTolerance));
    covered.cubes.hi[axis] =
        coarse.flat(axis) ? covered.samples.hi[axis] : index(std::ceil(high - positionTolerance));
  }
  return {covered.samples.intersect(coarse.extent), covered.cubes.intersect(coarse.extent)};
}

class LevelFinder {
public:
  Levels found;

  LevelFinder(const Domain& domain, const GridInput& grid)
      : patches_(domain.store().geometry()), grid_(grid), levels_(domain.hasLevels()),
        joins_(domain.joinsPatches()) {
    found.ofCells = patches_[0].ofCells;
    std::vector<std::pair<double, const Lattice*>> byVolume;
    for (const Lattice& lattice : domain.lattices())
      if (!lattice.curved)
        byVolume.emplace_back(sampleVolume(lattice), &lattice);
    std::sort(byVolume.begin(), byVolume.end(), std::greater<>{});
    for (const GridInput::Placement& placed : grid.lattices)
      placements_[placed.lattice] = &placed;
    const bool covers = levels_ || std::any_of(patches_.begin(), patches_.end(), [](const auto& p) {
                          return p.core.size() != p.size;
                        });

    for (const auto& [volume, lattice] : byVolume) {
      if (placements_.count(lattice) == 0)
        continue;
      const GridInput::Placement& coarse = *placements_[lattice];
      const std::size_t firstCube = found.coveredCubes.size();
      const BoxTree cores(lattice->members, [&](const auto& member) {
        return Box::of(cellsIn(coreOf(member))); // So that points on a shared face are no overlap.
      });
      for (auto fine = byVolume.rbegin(); fine->first < 0.99 * volume; ++fine) {
        const std::size_t before = found.coveredSamples.size() + found.regions.size();
        if (!nest(coarse, cores, *fine->second) && covers && !lattice->stretched &&
            !fine->second->stretched)
          cover(coarse, cores, *fine->second);
        if (found.coveredSamples.size() + found.regions.size() > before &&
            (domain.towerOf(*lattice) == nullptr ||
             domain.towerOf(*lattice) != domain.towerOf(*fine->second)))
          found.areTowers = false;
      }
      if (nested_.count(lattice) > 0)
        addOwnCells(coarse);
      if (!found.ofCells)
        coverImages(coarse, firstCube);
    }
  }

private:
  Index3 thickOf(const Lattice::Member& member) const { return patches_[member.patch].thick; }
  Extent3 coreOf(const Lattice::Member& member) const {
    return patches_[member.patch].core.shift(member.extent.lo);
  }
  bool isListed(const Lattice::Member& member) const {
    return patches_[member.patch].listing != nullptr;
  }
  /// The cells that a box of samples is, or has between its points.
  Extent3 cellsIn(const Extent3& samples) const {
    return found.ofCells ? samples : samples.cells();
  }
  Index3 layer() const { return grid_.toGrid(Index3::filled(1)); }

  /// The coarse lattice gives way to the fine one's patches, ghosts included.
  void cover(const GridInput::Placement& placed, const BoxTree& cores, const Lattice& fine) {
    const Lattice& coarse = *placed.lattice;
    for (const Lattice::Member& member : fine.members) {
      const Index3 thick = thickOf(member);
      const Covered core = coveredBy(coarse, fine, coreOf(member), thick);
      if (isListed(member) ||
          (!levels_ && (flatAxes(fine) != flatAxes(coarse) ||
                        cores.meets(thick == Index3{} ? core.cubes : core.samples))))
        continue;
      const Covered covered = coveredBy(coarse, fine, member.extent, thick);
      found.coveredSamples.push_back(placed.toGrid(covered.samples));
      found.coveredCubes.push_back(placed.toGrid(covered.cubes));
    }
  }

  /// As nestingOf(), in the grid's indices.
  std::optional<Nesting> nestingInGrid(const GridInput::Placement& coarse,
                                       const Lattice& fine) const {
    const bool isOneMesh =
        patches_[coarse.lattice->members[0].patch].path == patches_[fine.members[0].patch].path;
    if (placements_.count(&fine) == 0 || !(joins_ || isOneMesh))
      return {};
    const std::optional<Nesting> own = nestingOf(
        patches_, *coarse.lattice, fine, Index3::along(grid_.axes[2], grid_.planar ? 1 : 0));
    if (!own || own->isSame())
      return {};
    const IndexTransform& toGrid = coarse.toGrid;
    return Nesting{toGrid.reorder(own->before) - placements_.at(&fine)->toGrid.shift,
                   toGrid.reorder(own->ratio), toGrid(own->after)};
  }

  /// Records how `fine` lies in `coarse`. Returns false instead unless they are nested and touch.
  bool nest(const GridInput::Placement& coarse, const BoxTree& cores, const Lattice& fine) {
    const std::optional<Nesting> nesting = nestingInGrid(coarse, fine);
    if (!nesting)
      return false;
    const IndexTransform& toGrid = placements_[&fine]->toGrid;
    const IndexTransform fromGrid = coarse.toGrid.inverse();
    bool touches = false;
    for (const Lattice::Member& member : fine.members) {
      const Extent3 cells = cellsIn(toGrid(coreOf(member)));
      if (!levels_ && cores.meets(fromGrid((*nesting)(cells))))
        return false;
      touches = touches || isListed(member) ||
                (!cells.empty() && cores.meets(fromGrid((*nesting)(cells.grow(layer())))));
    }
    if (!touches)
      return false;
    nested_.insert({coarse.lattice, &fine});

    for (const Lattice::Member& member : fine.members)
      if (!isListed(member) && !coreOf(member).empty())
        giveWay(coarse.toGrid(coarse.lattice->extent).grow(layer()), toGrid(coreOf(member)),
                *nesting);
    const Extent3 places = toGrid(fine.core).grow(layer()), under = (*nesting)(places);
    for (const Lattice::Member& member : coarse.lattice->members)
      addRegions(
          member, coarse.toGrid(coreOf(member)),
          [&](const Extent3& cells) {
            return nesting->children(cells.intersect(under)).intersect(places);
          },
          *nesting);
    return true;
  }

  /// Records what the `core` of a finer patch takes of the coarse samples that are `near`.
  void giveWay(const Extent3& near, const Extent3& core, const Nesting& nesting) {
    const Extent3 touched = nesting(core.grow(layer()));
    found.borders.push_back(touched.intersect(near));
    found.finerCubes.push_back(
        (found.ofCells ? Extent3{touched.lo, touched.hi - layer()} : nesting(cellsIn(core)))
            .intersect(near));
    found.coveredCubes.push_back(found.finerCubes.back());
    const Index3 half = Index3::generate([&](int axis) { return (nesting.ratio[axis] - 1) / 2; });
    if (found.ofCells) // A point counts for as much as the cubes around it do.
      found.coveredSamples.push_back(
          Extent3{nesting(core.lo + half), nesting(core.hi + half)}.intersect(near));
  }

  /// `placesOf` takes a box of a member's cells to the places of the lattice that they lie beside.
  template <class F>
  void addRegions(const Lattice::Member& member, const Extent3& core, F placesOf,
                  const Nesting& nesting) {
    // Beyond its last points there is a cell if another patch goes on.
    if (const Extent3 box = placesOf(core); !box.empty() && (isListed(member) || !found.ofCells))
      found.regions.push_back({box, nesting, true});
    if (const Extent3 box = placesOf(cellsIn(core)); !box.empty() && !isListed(member))
      found.regions.push_back({box, nesting, false});
  }

  /// The points on a lower periodic face have their volumes from the images of cubes too.
  void coverImages(const GridInput::Placement& placed, std::size_t firstCube) {
    const Index3 period = placed.toGrid.reorder(placed.lattice->period);
    const Extent3 near = placed.toGrid(placed.lattice->cycle).grow(layer());
    for (int axis = 0; axis < 3; ++axis)
      for (std::size_t i = firstCube, end = found.coveredCubes.size(); i < end && period[axis] > 0;
           ++i)
        if (const Extent3 image = found.coveredCubes[i]
                                      .shift(Index3::along(axis, -period[axis]))
                                      .intersect(near)
                                      .split(axis, near.lo[axis] + 1)
                                      .lower;
            !image.empty())
          found.coveredCubes.push_back(image);
  }

  void addOwnCells(const GridInput::Placement& placed) {
    const std::vector<Lattice::Member>& members = placed.lattice->members;
    const BoxTree cores(members, [&](const auto& member) { return Box::of(coreOf(member)); });
    for (const Lattice::Member& member : members) {
      addRegions(member, placed.toGrid(coreOf(member)), [](const Extent3& cells) { return cells; },
                 {});
      Boxes near;
      cores.forEachMeeting(Box::of(member.extent),
                           [&](int other) { near.push_back(coreOf(members[other])); });
      for (const Extent3& box : isListed(member) ? Boxes{} : without(member.extent, near)) {
        const Extent3 ghosts = placed.toGrid(box);
        found.borders.push_back(ghosts);
        found.coveredSamples.push_back(ghosts);
        found.coveredCubes.push_back({ghosts.lo - layer(), ghosts.hi});
      }
    }
  }

  const std::vector<PatchGeometry>& patches_;
  const GridInput& grid_;
  bool levels_, joins_;
  std::map<const Lattice*, const GridInput::Placement*> placements_;
  std::set<const Lattice*> nested_;
};

} // namespace

Levels findLevels(const Domain& domain, const GridInput& grid) {
  if (!grid.curved)
    return LevelFinder(domain, grid).found;
  Levels found;
  for (const GridInput::Placement& placed : grid.lattices)
    for (const Extent3& cubes : placed.lattice->curved->sharedCubes)
      found.coveredCubes.push_back(placed.toGrid(cubes));
  return found;
}

} // namespace eddyline
