#include "Domain/Levels/Tower.h"

#include "Domain/BoxTree.h"
#include "Domain/Levels/Nestings.h"

namespace eddyline {
namespace {

/// The samples of a member that are no ghosts; or for points the cubes between those.
Extent3 bodyOf(const std::vector<PatchGeometry>& patches, const Lattice::Member& member) {
  const Extent3 core = patches[member.patch].core.shift(member.extent.lo);
  return patches[member.patch].ofCells ? core : core.cells();
}

Interval boundsOf(const Tower& tower, const std::vector<Lattice>& lattices,
                  const Vector<double>& normal) {
  Interval bounds;
  for (const Tower::Level& level : tower.levels)
    lattices[level.lattice].widen(bounds, normal);
  return bounds;
}

class TowerFinder {
public:
  TowerFinder(const std::vector<Lattice>& lattices, const std::vector<PatchGeometry>& patches)
      : lattices_(lattices), patches_(patches) {
    for (const Lattice& lattice : lattices)
      bodies_.emplace_back(lattice.members,
                           [&](const auto& member) { return Box::of(bodyOf(patches, member)); });
  }

  /// Whether the last level of a tower goes with the others.
  bool belongs(const Tower& tower, Kinship kinship, Index3 layers) const {
    const std::size_t last = tower.levels.size() - 1;
    const std::vector<Lattice::Member>& members = lattices_[tower.levels[last].lattice].members;
    if (kinship == Kinship::sameLeaf) {
      const auto isOfLeaf = [&](const Lattice::Member& member) {
        return patches_[member.patch].path == patches_[members[0].patch].path;
      };
      const std::vector<Lattice::Member>& others = lattices_[tower.levels[0].lattice].members;
      return std::all_of(members.begin(), members.end(), isOfLeaf) &&
             std::all_of(others.begin(), others.end(), isOfLeaf);
    }
    if (kinship == Kinship::all && !tower.levels[last].toCoarser.isSame())
      return true;
    bool touches = kinship == Kinship::all || tower.levels[last].toCoarser.isSame();
    for (const Lattice::Member& member : members)
      for (std::size_t level = kinship == Kinship::all ? last - 1 : 0; level < last; ++level) {
        const auto meets = [&](const Extent3& box) {
          return bodies_[tower.levels[level].lattice].meets(tower.coarsen(box, last, level));
        };
        const Extent3 body = bodyOf(patches_, member);
        if (meets(body))
          return false;
        touches = touches || (!body.empty() && meets(body.grow(Index3::filled(1) - layers)));
      }
    return touches;
  }

private:
  const std::vector<Lattice>& lattices_;
  const std::vector<PatchGeometry>& patches_;
  std::vector<BoxTree> bodies_;
};

} // namespace

Extent3 Cycle::box() const {
  Extent3 box = SampleSet::everywhere;
  for (int axis = 0; axis < 3; ++axis)
    if (period[axis] > 0)
      box = box.split(axis, start[axis]).upper.split(axis, start[axis] + period[axis]).lower;
  return box;
}

std::vector<Index3> Cycle::shiftsOf(const Extent3& samples) const {
  Extent3 turns = samples.shift(-start).coarsen(
      Index3::generate([&](int axis) { return std::max(period[axis], 1); }));
  for (int axis = 0; axis < 3 && !samples.empty(); ++axis)
    if (period[axis] == 0)
      turns.hi[axis] = 1 + (turns.lo[axis] = 0);
  std::vector<Index3> shifts;
  turns.forEach([&](Index3 turn) { shifts.push_back(-turn * period); });
  return shifts;
}

Tower::Refinement Tower::refinement(std::size_t from, std::size_t to) const {
  Refinement whole;
  for (std::size_t level = from + 1; level <= to; ++level)
    for (int axis = 0; axis < 3; ++axis) {
      const Nesting& nesting = levels[level].toCoarser;
      whole.scale[axis] *= nesting.ratio[axis];
      whole.offset[axis] =
          (whole.offset[axis] - nesting.after[axis]) * nesting.ratio[axis] - nesting.before[axis];
    }
  return whole;
}

std::optional<Lattice> Tower::hull(const std::vector<Lattice>& lattices, std::size_t level) const {
  Lattice whole = lattices[levels[level].lattice];
  Extent3 box{};
  for (std::size_t other = 0; other < levels.size(); ++other) {
    Extent3 core = coarsen(lattices[levels[other].lattice].core, other, level);
    const Refinement finer = refinement(other, level);
    for (int axis = 0; axis < 3; ++axis) {
      const double low = core.lo[axis] * finer.scale[axis] + finer.offset[axis];
      const double high = low + (cells ? core.size(axis) * finer.scale[axis]
                                       : (core.size(axis) - 1) * finer.scale[axis] + 1);
      if (std::max(-low, high) > maxAxisSamples)
        return {};
      core.lo[axis] = static_cast<int>(low);
      core.hi[axis] = static_cast<int>(high);
    }
    box = box.enclose(core);
  }
  if (whole.stretched)
    return whole.extent.contains(box) ? std::optional(whole) : std::nullopt;
  for (int axis = 0; axis < 3; ++axis) {
    whole.low[axis] += box.lo[axis] - whole.core.lo[axis];
    whole.high[axis] += box.hi[axis] - whole.core.hi[axis];
  }
  whole.extent = whole.core = whole.cycle = box;
  whole.period = levels[level].cycle.period;
  return whole;
}

std::vector<Tower> findTowers(std::vector<Lattice>& lattices,
                              const std::vector<PatchGeometry>& patches, Kinship kinship) {
  Index3 layers = Index3::filled(1);
  std::vector<int> straight;
  for (int number = 0; number < static_cast<int>(lattices.size()); ++number)
    if (!lattices[number].curved) {
      straight.push_back(number);
      layers = layers * Index3::generate([&](int axis) { return lattices[number].flat(axis); });
    }
  // A level that is one sample thick is still ordered by its spacing along that axis.
  std::vector<std::pair<double, int>> byVolume;
  for (const int number : straight) {
    lattices[number].spans = Index3::filled(1) - layers;
    byVolume.emplace_back(-sampleVolume(lattices[number]), number);
    lattices[number].spans = {};
  }
  std::sort(byVolume.begin(), byVolume.end());
  if (byVolume.empty() || byVolume.back().first < 0.99 * byVolume[0].first)
    return {};

  const TowerFinder finder(lattices, patches);
  std::vector<Tower> towers;
  std::map<std::vector<std::int64_t>, std::vector<std::size_t>> candidates;
  for (const auto& [volume, number] : byVolume) {
    const PatchGeometry& patch = patches[lattices[number].members[0].patch];
    std::vector<std::size_t>& among =
        candidates[kinship == Kinship::sameLeaf ? patch.path : std::vector<std::int64_t>{}];
    const auto join = [&, number = number](std::size_t candidate) {
      Tower& tower = towers[candidate];
      const std::optional<Nesting> nesting =
          nestingOf(patches, lattices[tower.levels.back().lattice], lattices[number], layers);
      if (!nesting)
        return false;
      tower.levels.push_back({number, *nesting});
      const bool belongs = finder.belongs(tower, kinship, layers);
      tower.levels.resize(tower.levels.size() - (belongs ? 0 : 1));
      return belongs;
    };
    if (std::none_of(among.begin(), among.end(), join)) {
      among.push_back(towers.size());
      towers.push_back({{{number, {}}}, patch.ofCells});
    }
  }
  towers.erase(std::remove_if(towers.begin(), towers.end(),
                              [](const Tower& tower) {
                                return std::all_of(tower.levels.begin(), tower.levels.end(),
                                                   [](const Tower::Level& level) {
                                                     return level.toCoarser.isSame();
                                                   });
                              }),
               towers.end());

  for (const Tower& tower : towers)
    for (const Tower::Level& level : tower.levels)
      for (int axis = 0; axis < 3; ++axis) {
        Lattice& lattice = lattices[level.lattice];
        const Vector<double> normal = normalised(dualOf(lattice.basis)[axis]);
        const Interval all = boundsOf(tower, lattices, normal);
        Interval own;
        lattice.widen(own, normal);
        const double width = lattice.stretched ? own.high - own.low : norm(lattice.basis[axis]);
        lattice.spans[axis] =
            layers[axis] == 0 &&
            all.high - all.low > own.high - own.low + 2 * positionTolerance * width;
      }
  return towers;
}

void wrapTower(Tower& tower, const std::vector<Lattice>& lattices, const DomainOptions& options) {
  for (int axis = 0; axis < 3; ++axis) {
    const Lattice& coarsest = lattices[tower.levels[0].lattice];
    const auto wraps = [&](const Tower::Level& level) {
      return lattices[level.lattice].period[axis] > 0;
    };
    const bool endsRepeat = coarsest.period[axis] > 0
                                ? coarsest.period[axis] < coarsest.cycle.size(axis)
                                : options.periodicEndsCoincide;
    // Points whose ends lie a spacing apart have another period on each level.
    if ((options.periodic[axis] == 0 && !wraps(tower.levels[0])) || coarsest.flat(axis) ||
        !(tower.cells || endsRepeat) ||
        (coarsest.stretched && !std::all_of(tower.levels.begin(), tower.levels.end(), wraps)))
      continue;
    double start = coarsest.cycle.lo[axis], period = coarsest.period[axis];
    if (!coarsest.stretched) {
      const Vector<double> dual = dualOf(coarsest.basis)[axis];
      const Interval bounds = boundsAlong(lattices, dual);
      start = bounds.low - dot(dual, coarsest.origin) + (tower.cells ? 0.5 : 0);
      period = bounds.high - bounds.low;
    }
    const Tower::Refinement finest = tower.refinement(0, tower.levels.size() - 1);
    if (std::abs(start - std::round(start)) > 0.1 || std::abs(period - std::round(period)) > 0.1 ||
        (std::abs(start) + period) * finest.scale[axis] + std::abs(finest.offset[axis]) > 1 << 29)
      continue;
    for (std::size_t level = 0; level < tower.levels.size(); ++level) {
      const Tower::Refinement finer = tower.refinement(0, level);
      Cycle& cycle = tower.levels[level].cycle;
      cycle.start[axis] =
          static_cast<int>(std::round(start) * finer.scale[axis] + finer.offset[axis]);
      cycle.period[axis] = static_cast<int>(std::round(period) * finer.scale[axis]);
    }
  }
}

} // namespace eddyline
