#include "Domain/Levels.h"

#include "Domain/BoxTree.h"

#include <optional>
#include <set>

namespace eddyline {
namespace {

/// What one patch of a finer lattice covers of a lattice, in the indices of the latter.
struct Covered {
  Extent3 samples;
  Extent3 cubes; ///< The cubes that reach into the finer patch.
};

double sampleVolume(const Lattice& lattice) {
  double volume = 1;
  for (int axis = 0; axis < 3; ++axis)
    volume *= lattice.flat(axis) ? 1 : norm(lattice.basis[axis]);
  return volume;
}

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

  LevelFinder(const Domain& domain, const GridInput& grid, bool levels)
      : patches_(domain.store().geometry()), grid_(grid), levels_(levels) {
    std::vector<std::pair<double, const Lattice*>> byVolume;
    for (const Lattice& lattice : domain.lattices())
      if (!lattice.stretched && !lattice.curved)
        byVolume.emplace_back(sampleVolume(lattice), &lattice);
    std::sort(byVolume.begin(), byVolume.end(), std::greater<>{});
    for (const GridInput::Placement& placed : grid.lattices)
      placements_[placed.lattice] = &placed;
    const bool covers = levels || std::any_of(patches_.begin(), patches_.end(), [](const auto& p) {
                          return p.core.size() != p.size;
                        });

    for (const auto& [volume, lattice] : byVolume) {
      if (placements_.count(lattice) == 0)
        continue;
      const GridInput::Placement& coarse = *placements_[lattice];
      const BoxTree cores(lattice->members, [&](const auto& member) {
        // The cubes of point data, so that a shared face is no overlap.
        return Box::of(thickOf(member) == Index3{} ? coreOf(member).cells() : coreOf(member));
      });
      for (auto fine = byVolume.rbegin(); fine->first < 0.99 * volume; ++fine)
        if (!(domain.joinsPatches() && nest(coarse, cores, *fine->second)) && covers)
          cover(coarse, cores, *fine->second);
      if (nested_.count(lattice) > 0)
        addOwnCells(coarse, cores);
    }
  }

private:
  Index3 thickOf(const Lattice::Member& member) const { return patches_[member.patch].thick; }
  Extent3 coreOf(const Lattice::Member& member) const {
    return patches_[member.patch].core.shift(member.extent.lo);
  }
  Index3 layer() const { return grid_.toGrid(Index3::filled(1)); }

  static bool meets(const BoxTree& tree, const Extent3& box) {
    bool any = false;
    if (!box.empty())
      tree.forEachMeeting(Box::of(box), [&](int) { any = true; });
    return any;
  }

  /// The coarse lattice gives way to the fine one's patches, ghosts included.
  void cover(const GridInput::Placement& placed, const BoxTree& cores, const Lattice& fine) {
    const Lattice& coarse = *placed.lattice;
    for (const Lattice::Member& member : fine.members) {
      const Index3 thick = thickOf(member);
      const Covered core = coveredBy(coarse, fine, coreOf(member), thick);
      if (!levels_ && (flatAxes(fine) != flatAxes(coarse) ||
                       meets(cores, thick == Index3{} ? core.cubes : core.samples)))
        continue;
      const Covered covered = coveredBy(coarse, fine, member.extent, thick);
      found.coveredSamples.push_back(placed.toGrid(covered.samples));
      found.coveredCubes.push_back(placed.toGrid(covered.cubes));
    }
  }

  std::optional<Levels::Nesting> nestingOf(const GridInput::Placement& placed,
                                           const Lattice& fine) const {
    const Lattice& coarse = *placed.lattice;
    if (placements_.count(&fine) == 0)
      return {};
    const Vector<double> apart = dualOf(fine.basis) * (fine.origin - coarse.origin);
    Levels::Nesting nesting{-placements_.at(&fine)->toGrid.shift, Index3::filled(1),
                            placed.toGrid.shift};
    for (int axis = 0; axis < 3; ++axis) {
      const int own = grid_.axes[axis];
      const double spacing = norm(coarse.basis[own]),
                   ratio = std::round(spacing / norm(fine.basis[own]));
      const Index3 thick = thickOf(coarse.members[0]) * thickOf(fine.members[0]);
      if (layer()[axis] == 0) { // Layers of cells must overlap, and planes must coincide.
        if (std::abs(apart[own]) >
            thick[own] * (spacing / norm(fine.basis[own]) + 0.9) / 2 + positionTolerance)
          return {};
        continue;
      }
      const double face = apart[own] + (ratio - 1) / 2; // In fine cells, between the first faces.
      if (thick[own] == 0 || ratio > maxAxisSamples ||
          std::abs(face) > 2 * ratio * maxAxisSamples ||
          norm(coarse.basis[own] - fine.basis[own] * ratio) > 2 * spacingTolerance * spacing ||
          std::abs(face - std::round(face)) > 2 * positionTolerance)
        return {};
      nesting.ratio[axis] = static_cast<int>(ratio);
      nesting.before[axis] += static_cast<int>(floorMod(std::llround(face), std::llround(ratio)));
      nesting.after[axis] += static_cast<int>(floorDiv(std::llround(face), std::llround(ratio)));
    }
    return nesting.isSame() ? std::nullopt : std::optional(nesting);
  }

  /// Records how `fine` lies in `coarse`. Returns false instead unless they are nested and touch.
  bool nest(const GridInput::Placement& coarse, const BoxTree& cores, const Lattice& fine) {
    const std::optional<Levels::Nesting> nesting = nestingOf(coarse, fine);
    if (!nesting)
      return false;
    const IndexTransform& toGrid = placements_[&fine]->toGrid;
    const IndexTransform fromGrid = coarse.toGrid.inverse();
    bool touches = false;
    for (const Lattice::Member& member : fine.members) {
      const Extent3 core = toGrid(coreOf(member));
      if (!levels_ && meets(cores, fromGrid((*nesting)(core))))
        return false;
      touches =
          touches || (!core.empty() && meets(cores, fromGrid((*nesting)(core.grow(layer())))));
    }
    if (!touches)
      return false;
    nested_.insert({coarse.lattice, &fine});

    const Extent3 near = coarse.toGrid(coarse.lattice->extent).grow(layer());
    for (const Lattice::Member& member : fine.members) {
      const Extent3 core = toGrid(coreOf(member));
      if (core.empty())
        continue;
      const Extent3 touched = (*nesting)(core.grow(layer()));
      const Index3 half =
          Index3::generate([&](int axis) { return (nesting->ratio[axis] - 1) / 2; });
      found.borders.push_back(touched.intersect(near));
      found.finerCubes.push_back(Extent3{touched.lo, touched.hi - layer()}.intersect(near));
      found.coveredCubes.push_back(found.finerCubes.back());
      found.coveredSamples.push_back(
          Extent3{(*nesting)(core.lo + half), (*nesting)(core.hi + half)}.intersect(near));
    }
    const Extent3 places = toGrid(fine.core).grow(layer()), under = (*nesting)(places);
    for (const Lattice::Member& member : coarse.lattice->members)
      if (const Extent3 cells = coarse.toGrid(coreOf(member)).intersect(under); !cells.empty())
        found.regions.push_back({cells.shift(-nesting->after)
                                     .refine(nesting->ratio)
                                     .shift(-nesting->before)
                                     .intersect(places),
                                 *nesting});
    return true;
  }

  void addOwnCells(const GridInput::Placement& placed, const BoxTree& cores) {
    const std::vector<Lattice::Member>& members = placed.lattice->members;
    for (const Lattice::Member& member : members) {
      if (!coreOf(member).empty())
        found.regions.push_back({placed.toGrid(coreOf(member)), {}});
      Boxes near;
      cores.forEachMeeting(Box::of(member.extent),
                           [&](int other) { near.push_back(coreOf(members[other])); });
      for (const Extent3& box : without(member.extent, near)) {
        const Extent3 ghosts = placed.toGrid(box);
        found.borders.push_back(ghosts);
        found.coveredSamples.push_back(ghosts);
        found.coveredCubes.push_back({ghosts.lo - layer(), ghosts.hi});
      }
    }
  }

  const std::vector<PatchGeometry>& patches_;
  const GridInput& grid_;
  bool levels_;
  std::map<const Lattice*, const GridInput::Placement*> placements_;
  std::set<const Lattice*> nested_;
};

} // namespace

Levels findLevels(const Domain& domain, const GridInput& grid, bool levels) {
  if (!grid.curved)
    return LevelFinder(domain, grid, levels).found;
  Levels found;
  for (const GridInput::Placement& placed : grid.lattices)
    for (const Extent3& cubes : placed.lattice->curved->sharedCubes)
      found.coveredCubes.push_back(placed.toGrid(cubes));
  return found;
}

} // namespace eddyline
