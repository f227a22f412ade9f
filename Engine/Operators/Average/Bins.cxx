#include "Operators/Average/Bins.h"

#include "Domain/BoxTree.h"
#include "Domain/Samples.h"

namespace eddyline::average {

Bins::Bins(const Domain& domain, Index3 axes) : domain_(domain), axes_(axes) {
  const Index3 withFlat =
      Index3::generate([&](int axis) { return domain.isFlat(axis) ? 1 : axes[axis]; });
  if (keepsAllAxes())
    return;
  axes_ = withFlat;
  if (axes_ == Index3::filled(1))
    return;
  if (domain.unstructured() != nullptr)
    fail("Averaging along some axes needs a lattice, and the input is a mesh that is none. Average "
         "along all axes, or over time.");
  block_ = OneBlock::of(domain);
  if (!block_ && !findLevels())
    fail("Averaging along some axes needs samples that line up in one block, or in levels whose "
         "finest could span them all, and these make ",
         domain.lattices().size(),
         " that do not. Average along all axes, or take one level or block with Extract Block.");
  size = Index3::generate([&](int axis) { return axes_[axis] != 0 ? 1 : block_->size[axis]; });
  period = block_->period;
}

bool Bins::findLevels() {
  const Tower* const tower = domain_.onlyTower();
  if (tower == nullptr || !(finest_ = tower->hull(domain_.lattices(), tower->levels.size() - 1)))
    return false;
  block_ = {finest_->core.size(), finest_->period, std::vector<Index3>(tower->levels.size())};
  std::int64_t first = 0;
  for (std::size_t number = tower->levels.size(); number-- > 0;) {
    const Extent3 box = tower->coarsen(finest_->core, tower->levels.size() - 1, number);
    const Index3 sizes =
        Index3::generate([&](int axis) { return axes_[axis] != 0 ? 1 : box.size(axis); });
    block_->shifts[tower->levels[number].lattice] = -box.lo;
    levels_[tower->levels[number].lattice] = {
        box, sizes, tower->levels[number].cycle.period,
        std::exchange(first, first + Extent3::ofSize(sizes).count()),
        tower->refinement(number, tower->levels.size() - 1)};
  }
  return true;
}

std::int64_t Bins::records() const {
  std::int64_t count = Extent3::ofSize(size).count();
  for (const auto& [lattice, level] : levels_)
    count += level.firstRecord > 0 ? Extent3::ofSize(level.size).count() : 0;
  return count;
}

/// A cell is shared by the widths of its parts. A point also reaches towards its neighbours, less
/// and less, which keeps a linear profile linear.
std::vector<Bins::Share> Bins::sharesOf(const Level& level, int axis, int index) const {
  if (axes_[axis] != 0)
    return {{0, 1, true}};
  const bool cells = domain_.onlyTower()->cells;
  const auto scale = static_cast<int>(level.toFinest.scale[axis]);
  const auto first = static_cast<int>((index + level.box.lo[axis]) * level.toFinest.scale[axis] +
                                      level.toFinest.offset[axis]);
  const Extent3& all = finest_->core;
  std::vector<Share> shares;
  double sum = 0;
  for (int at = std::max(cells ? first : first - scale + 1, all.lo[axis]);
       at < std::min(first + scale, all.hi[axis]); ++at) {
    // The finest cells within one coarser cell have one width.
    const double width = cells ? 1
                               : finest_->coordinate(axis, std::min(at + 1, all.hi[axis] - 1)) -
                                     finest_->coordinate(axis, std::max(at - 1, all.lo[axis]));
    shares.push_back({at - all.lo[axis], width * (cells ? 1 : scale - std::abs(at - first)),
                      cells || at == first});
    sum += shares.back().share;
  }
  for (Share& part : shares)
    part.share /= sum;
  return shares;
}

void Bins::mergeLevels(Record record, std::vector<double>& records) const {
  const auto recordAt = [&](std::int64_t number) { return &records[number * record.size()]; };
  const auto forEachShare = [&](auto visit) {
    for (const auto& [lattice, level] : levels_) {
      std::array<std::vector<std::vector<Share>>, 3> shares;
      for (int axis = 0; axis < 3 && level.firstRecord > 0; ++axis)
        for (int index = 0; index < level.size[axis]; ++index)
          shares[axis].push_back(sharesOf(level, axis, index));
      const Extent3 bins = Extent3::ofSize(level.firstRecord > 0 ? level.size : Index3{});
      bins.forEach([&, first = level.firstRecord](Index3 at) {
        Heartbeat::beat();
        for (const Share& z : shares[2][at[2]])
          for (const Share& y : shares[1][at[1]])
            for (const Share& x : shares[0][at[0]])
              visit(recordAt(first + FlatIndex<3>::over(bins)(at)),
                    recordAt(
                        FlatIndex<3>::over(Extent3::ofSize(size))({{x.index, y.index, z.index}})),
                    x.share * y.share * z.share, x.isOwn && y.isOwn && z.isOwn);
      });
    }
  };
  forEachShare([&](double* coarse, double* fine, double share, bool /*isOwn*/) {
    record.addShare(fine, coarse, share);
  });
  std::fill(records.begin() + Extent3::ofSize(size).count() * record.size(), records.end(), 0);
  // A cell takes all of its intervals, and a point the one that it lies in.
  forEachShare([&](double* coarse, double* fine, double /*share*/, bool isOwn) {
    if (isOwn)
      record.addShare(coarse, fine, 1);
  });
}

IndexTransform Bins::toBins(const GridInput::Placement& placed) const {
  return IndexTransform{block_ ? block_->shifts[placed.lattice - domain_.lattices().data()]
                               : Index3{}}
      .after(placed.toGrid.inverse());
}

GridBinning Bins::binningOf(Run& run, int number) const {
  const GridInput& grid = run.grids()[number];
  const Index3 averaged = IndexTransform{{}, grid.axes}.reorder(axes_);
  // Where a block meets itself, both copies of a sample may have a bin of their own.
  GridBinning binning{averaged, keepsAllAxes() || (block_ && grid.curved)};
  for (const GridInput::Placement& placed : grid.lattices) {
    const MappedLattice& lattice = grid.mapping.lattices[binning.lattices.size()];
    Extent3 counted = keepsAllAxes() ? placed.keys.refine(grid.edge()) : lattice.samples;
    for (int axis = 0; axis < 3; ++axis)
      counted.hi[axis] = averaged[axis] != 0 ? lattice.distinct.hi[axis] : counted.hi[axis];
    const auto level = levels_.find(static_cast<int>(placed.lattice - domain_.lattices().data()));
    const Level bins = level != levels_.end() ? level->second : Level{{}, size, period, 0, {}};
    binning.lattices.push_back({counted, block_ ? placed.keys.lo : Index3{}, toBins(placed),
                                bins.size, bins.period, bins.firstRecord});
  }
  if (block_ && grid.curved)
    coverRepeats(grid, binning);
  else if ((!block_ || finest_) && !keepsAllAxes())
    binning.covered = run.levelsOf(number).coveredSamples;

  Extent3 used{grid.edge(), {}};
  for (const Patch& patch : grid.patches) {
    if (patch.leaf < 0)
      continue;
    const Extent3 keys = patch.extent.coarsen(grid.edge());
    for (int axis = 0; axis < 3; ++axis) {
      const int edge = grid.edge()[axis], first = keys.lo[axis] * edge;
      const bool isThin = keys.size(axis) == 1;
      used.lo[axis] = std::min(used.lo[axis], isThin ? patch.extent.lo[axis] - first : 0);
      used.hi[axis] = std::max(used.hi[axis], isThin ? patch.extent.hi[axis] - first : edge);
    }
    const auto* const placed =
        lastReached(grid.lattices.data(), grid.lattices.size(),
                    [&](const auto& other) { return other.keys.lo[2] <= keys.lo[2]; });
    const Index3 first = binning.lattices[placed - grid.lattices.data()].firstKey;
    for (const Extent3& box : boxesIn(patch, patch.extent))
      Extent3{binKeyOf(box.coarsen(grid.edge()).lo, averaged, first),
              binKeyOf(box.coarsen(grid.edge()).hi, averaged, first + averaged)}
          .forEach([&](Index3 key) { binning.keys.push_back(key); });
  }
  binning.places = {binning.keys.empty() ? Extent3{} : used};
  std::sort(binning.keys.begin(), binning.keys.end());
  binning.keys.erase(std::unique(binning.keys.begin(), binning.keys.end()), binning.keys.end());
  return binning;
}

/// Each index of the block counts in the first patch that has it, and for one period.
void Bins::coverRepeats(const GridInput& grid, GridBinning& binning) const {
  const auto coreOf = [&](const GridInput::Placement& placed) {
    const Lattice::Member& member = placed.lattice->members[0];
    return toBins(placed)(
        placed.toGrid(domain_.store().geometry()[member.patch].core.shift(member.extent.lo)));
  };
  const Extent3 once = Extent3::ofSize(Index3::generate([&](int axis) {
    return axes_[axis] != 0 && period[axis] > 0 ? period[axis] : block_->size[axis];
  }));
  const BoxTree cores(grid.lattices, [&](const auto& placed) { return Box::of(coreOf(placed)); });
  for (int i = 0; i < static_cast<int>(grid.lattices.size()); ++i) {
    const Extent3 core = coreOf(grid.lattices[i]);
    const IndexTransform toGrid = binning.lattices[i].toBins.inverse();
    binning.lattices[i].counted = toGrid(core.intersect(once));
    cores.forEachMeeting(Box::of(core), [&](int other) {
      if (const Extent3 both = core.intersect(coreOf(grid.lattices[other]));
          other < i && !both.empty())
        binning.covered.push_back(toGrid(both));
    });
  }
}

ResultGrid Bins::shape() const {
  const Lattice& lattice = finest_ ? *finest_ : domain_.lattices()[0];
  const Index3 shift = finest_ ? -finest_->core.lo : block_ ? block_->shifts[0] : Index3{};
  const bool isCurved = lattice.curved && !lattice.isMesh;
  ResultGrid grid{isCurved ? ResultGrid::curvilinear : ResultGrid::rectilinear};
  grid.place.points = Extent3::ofSize(size);
  for (int axis = 0; axis < 3 && !isCurved; ++axis) {
    const Interval bounds =
        boundsAlong(domain_.lattices(), block_ ? lattice.directionOf(axis) : Leaf{}.axes[axis]);
    for (int i = 0; i < size[axis]; ++i)
      grid.place.coordinates[axis].push_back(axes_[axis] != 0
                                                 ? (bounds.low + bounds.high) / 2
                                                 : lattice.positionAlong(axis, i - shift[axis]));
  }
  return grid;
}

std::vector<Vector<double>> Bins::points(Run& run) const {
  struct Point {
    std::int64_t number;
    Vector<double> position;
  };
  const Extent3 all = Extent3::ofSize(size);
  std::vector<Point> mine;
  for (const GridInput& grid : run.grids())
    for (const GridInput::Placement& placed : grid.lattices)
      if (const Lattice::Member& member = placed.lattice->members[0];
          placed.lattice->curved && domain_.store().isLocal(member.patch)) {
        const Index3 shift = toBins(placed)(placed.toGrid(member.extent.lo));
        member.extent.shift(shift - member.extent.lo).intersect(all).forEach([&](Index3 at) {
          mine.push_back({FlatIndex<3>::over(all)(at),
                          pointAt(domain_.store().local(member.patch), at - shift)});
        });
      }
  std::vector<Vector<double>> points(all.count());
  mine = run.concatenate(std::move(mine));
  for (auto point = mine.rbegin(); point != mine.rend(); ++point)
    points[point->number] = point->position;
  return points;
}

} // namespace eddyline::average
