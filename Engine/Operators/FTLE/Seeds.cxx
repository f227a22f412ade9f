#include "Operators/FTLE/Seeds.h"

namespace eddyline::ftle {
namespace {

/// The lattice on which particles start.
Lattice checkedLattice(const Domain& domain, int refinement) {
  for (const Lattice& lattice : domain.lattices())
    if (lattice.curved)
      fail("FTLE takes images and rectilinear grids, and the input is curvilinear. Apply Resample "
           "To Image first.");
  const Tower* const tower = domain.onlyTower();
  const std::optional<Lattice> hull =
      tower != nullptr ? tower->hull(domain.lattices(), 0) : std::nullopt;
  const auto isLikeHull = [&](const Lattice& level) {
    return !level.stretched && level.flat(0) == hull->flat(0) && level.flat(1) == hull->flat(1) &&
           level.flat(2) == hull->flat(2);
  };
  if (domain.lattices().size() > 1 &&
      !(hull && std::all_of(domain.lattices().begin(), domain.lattices().end(), isLikeHull)))
    fail("FTLE needs samples that line up in one lattice, or in nested uniform ones, and these "
         "make ",
         domain.lattices().size(),
         ". Take one level or block with Extract Block, or apply Resample To Image.");
  if (!domain.coordinates().isCartesian() && !domain.coordinates().isSphere())
    fail("FTLE does not follow particles around an axis. For their motion within the plane, set "
         "Coordinates to Cartesian.");
  if (const int components = domain.vectorComponents(); components != 2 && components != 3)
    fail("FTLE needs a vector of 2 or 3 components, and the array has ", components,
         ". Choose a vector, or give the other components as VelocityY and VelocityZ.");
  Lattice lattice = hull.value_or(domain.lattices()[0]);
  const auto seeds = [&](int axis) {
    return lattice.period[axis] > 0 ? 1.0 * lattice.period[axis] * refinement
                                    : (lattice.size()[axis] - 1.0) * refinement + 1;
  };
  if (seeds(0) * seeds(1) * seeds(2) > 0x1p32)
    fail("With Refinement ", refinement,
         " there would be more than 2^32 particles. Lower it, or take a part with Extract Subset.");
  return lattice;
}

} // namespace

Seeds::Seeds(const Domain& domain, int refinement)
    : domain_(domain), lattice_(checkedLattice(domain, refinement)), refinement_(refinement) {
  const Extent3 samples = lattice_.core.intersect(lattice_.distinct());
  // A stretched axis does not tell how far it is from its last sample to the first one's image.
  for (int a = 0; a < 3; ++a)
    closes_ = closes_ || (lattice_.period[a] > 0 &&
                          (lattice_.stretched || lattice_.cycle.size(a) > lattice_.period[a]));

  for (int a = 0; a < 3; ++a) {
    Axis& axis = axes_[a];
    const bool wraps = lattice_.period[a] > 0;
    axis.first = samples.lo[a];
    axis.size = samples.size(a);
    std::vector<double>& x = axis.coordinates;
    for (int i = 0; i < axis.size + (wraps ? 1 : 0); ++i)
      x.push_back(lattice_.coordinate(a, axis.first + i));
    axis.period = wraps ? x.back() - x[0] : 0;
    axis.low = wraps || axis.size == 1 ? -HUGE_VAL : lattice_.low[a];
    axis.high = wraps || axis.size == 1 ? HUGE_VAL : lattice_.high[a];
    axis.slack = axis.size == 1 ? 0 : 1e-4 * std::min(x[1] - x[0], x.back() - x[x.size() - 2]);

    const int intervals = static_cast<int>(x.size()) - 1;
    for (int i = 0; i < intervals * refinement + (wraps && !closes_ ? 0 : 1); ++i) {
      const int cell = i / refinement, part = i % refinement;
      axis.seeds.push_back(part == 0 ? x[cell]
                                     : x[cell] + (x[cell + 1] - x[cell]) * part / refinement);
      axis.nearest.push_back((cell + (2 * part > refinement ? 1 : 0)) % axis.size);
    }
  }
}

ResultGrid Seeds::shape() const {
  ResultGrid grid{lattice_.stretched ? ResultGrid::rectilinear : ResultGrid::image};
  Leaf& place = grid.place;
  place.axes = domain_.store().geometry()[lattice_.members[0].patch].axes;
  place.origin = lattice_.origin;
  for (int a = 0; a < 3; ++a) {
    const std::vector<double>& seeds = axes_[a].seeds;
    place.points.hi[a] = static_cast<int>(seeds.size());
    place.origin = place.origin + lattice_.basis[a] * seeds[0];
    place.spacing[a] = dot(lattice_.basis[a], place.axes[a]) / dot(place.axes[a], place.axes[a]) /
                       (seeds.size() > 1 ? refinement_ : 1);
    for (std::size_t i = 0; i < seeds.size() && lattice_.stretched; ++i)
      place.coordinates[a].push_back(lattice_.origin[a] + lattice_.basis[a][a] * seeds[i]);
  }
  return grid;
}

DomainOptions Seeds::wrapping() const {
  DomainOptions options;
  options.coordinates.kind = Coordinates::cartesian;
  options.periodic = Index3::generate([&](int a) { return axes_[a].period > 0 ? 1 : 0; });
  options.periodicEndsCoincide = closes_;
  return options;
}

std::vector<Level> Seeds::levelsOf(const GridInput& grid, const Space& space) const {
  const Tower& tower = *domain_.onlyTower();
  std::vector<Level> levels;
  std::int64_t first = 0;
  for (std::size_t number = tower.levels.size(); number-- > 0;) {
    const GridInput::Placement& placed = grid.lattices[tower.levels[number].lattice];
    const Tower::Refinement finer = tower.refinement(0, number);
    Level& level = levels.emplace_back();
    for (int a = 0; a < 3; ++a) {
      const int own = grid.axes[a];
      const double scale = level.scale[a] = finer.scale[own];
      const double start = axes_[own].first * scale + finer.offset[own] + placed.toGrid.shift[a];
      const double samples =
          tower.cells ? space.axes[a].size * scale : (space.axes[a].size - 1) * scale + 1;
      if (std::abs(start) + samples > 1 << 30)
        fail("FTLE takes levels of up to 2^30 samples along an axis. Leave the finest ones out.");
      level.offset[a] = start + (tower.cells ? (scale - 1) / 2 : 0);
      level.period[a] = static_cast<int>(space.axes[a].period * scale);
      level.bounds.lo[a] = static_cast<int>(start);
      level.bounds.hi[a] = level.bounds.lo[a] + larger(static_cast<int>(samples), level.period[a]);
    }
    const SampleSet samples = placed.lattice->samples(domain_.store().geometry());
    for (const SampleTile& tile : samples.tiles())
      tile.forEach([&](Index3 at, int) { level.own.add(placed.toGrid(at)); });
    level.own.number();
    level.held = level.own.dilated(grid.toGrid(Index3::filled(1)));
    level.first = std::exchange(first, first + level.held.number());
  }
  return levels;
}

Space Seeds::spaceOf(const GridInput& grid) const {
  const int coarsest = domain_.towers().empty() ? 0 : domain_.towers()[0].levels[0].lattice;
  const MappedLattice& mapped = grid.mapping.lattices[coarsest];
  const CoordinateSystem& system = domain_.coordinates();
  Space space{{}, grid.axes, grid.planar, lattice_.stretched, {}, mapped.basis, -1, -1, 0, 0};
  const int components = domain_.vectorComponents();
  for (int a = 0; a < 3; ++a) {
    space.axes[a] = axes_[grid.axes[a]];
    space.axes[a].first += grid.lattices[coarsest].toGrid.shift[a];
    for (int c = 0; c < components && space.axes[a].size > 1; ++c) {
      const int world = components == 2 && c >= mapped.normal ? c + 1 : c;
      space.toRates[a][c] = mapped.dual[a][world] * (world < 2 ? system.north() : 1);
    }
    if (system.isSphere() && grid.axes[a] == lattice_.axisAlong(0))
      space.eastAxis = a;
  }
  if (system.isSphere()) {
    space.northAxis = mapped.metricAxis;
    space.latitude = system.heightAt(lattice_, 0) * M_PI / 180;
    space.latitudeRate = mapped.basis[mapped.metricAxis][1] * M_PI / 180;
  }
  if (!domain_.towers().empty())
    space.levels = levelsOf(grid, space);
  return space;
}

} // namespace eddyline::ftle
