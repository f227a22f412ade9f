#include "Operators/FTLE/Seeds.h"

namespace eddyline::ftle {
namespace {

void check(const Domain& domain, int refinement) {
  for (const Lattice& lattice : domain.lattices())
    if (lattice.curved)
      fail("FTLE takes images and rectilinear grids, and the input is curvilinear. Apply Resample "
           "To Image first.");
  if (domain.lattices().size() > 1)
    fail("FTLE needs samples that line up in one lattice, and these make ",
         domain.lattices().size(),
         ". Take one level or block with Extract Block, or apply Resample To Image.");
  if (!domain.coordinates().isCartesian() && !domain.coordinates().isSphere())
    fail("FTLE does not follow particles around an axis. For their motion within the plane, set "
         "Coordinates to Cartesian.");
  if (const int components = domain.vectorComponents(); components != 2 && components != 3)
    fail("FTLE needs a vector of 2 or 3 components, and the array has ", components,
         ". Choose a vector, or give the other components as VelocityY and VelocityZ.");
  const Lattice& lattice = domain.lattices()[0];
  const auto seeds = [&](int axis) {
    return lattice.period[axis] > 0 ? 1.0 * lattice.period[axis] * refinement
                                    : (lattice.size()[axis] - 1.0) * refinement + 1;
  };
  if (seeds(0) * seeds(1) * seeds(2) > 0x1p32)
    fail("With Refinement ", refinement,
         " there would be more than 2^32 particles. Lower it, or take a part with Extract Subset.");
}

} // namespace

Seeds::Seeds(const Domain& domain, int refinement)
    : domain_(domain), lattice_(domain.lattices()[0]), refinement_(refinement) {
  check(domain, refinement);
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

Space Seeds::spaceOf(const GridInput& grid) const {
  const MappedLattice& mapped = grid.mapping.lattices[0];
  const CoordinateSystem& system = domain_.coordinates();
  Space space{{}, grid.axes, grid.planar, lattice_.stretched, {}, mapped.basis, -1, -1, 0, 0};
  const int components = domain_.vectorComponents();
  for (int a = 0; a < 3; ++a) {
    space.axes[a] = axes_[grid.axes[a]];
    space.axes[a].first += grid.lattices[0].toGrid.shift[a];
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
  return space;
}

} // namespace eddyline::ftle
