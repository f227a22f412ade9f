#include "Operators/Spectrum/Layout.h"

namespace eddyline::spectrum {
namespace {

const Lattice& onlyLattice(const Domain& domain) {
  if (domain.lattices().size() > 1 || domain.lattices()[0].curved)
    fail("A spectrum needs one image or rectilinear grid, and the input ",
         domain.lattices()[0].curved ? "is curvilinear"
                                     : "has levels, or blocks that do not line up",
         ". Apply Resample To Image first.");
  return domain.lattices()[0];
}

} // namespace

Layout::Layout(const Domain& domain, Index3 axes, Index3 averageAxes)
    : domain_(domain), lattice_(onlyLattice(domain)),
      samples_(lattice_.extent.intersect(lattice_.distinct())), size_(samples_.size()) {
  for (const int axis : domain.store().order().at)
    if (axes[axis] != 0 && size_[axis] > 1) {
      checkAxis(axis);
      transformed_.push_back(axis);
      shellWidth_ = std::max(shellWidth_, 2 * M_PI / (size_[axis] * spacingAlong(axis)));
    }
  if (transformed_.empty())
    fail("Axes has no axis along which the input has several samples. Choose one.");
  if (!isLine() && domain.isSheared())
    fail(
        "Shells need axes at right angles, and the image's direction matrix is sheared. Choose one "
        "of the Axes, or apply Resample To Image.");
  // The wavenumber takes the place of x, which so moves to that of a transformed axis.
  for (int axis = 0; axis < 3; ++axis)
    if (axes[axis] == 0 && averageAxes[axis] == 0 && size_[axis] > 1)
      remaining_[axis > 0 ? axis : *std::min_element(transformed_.begin(), transformed_.end())] =
          axis;
}

/// On a globe the spacing is in radians, so that the wavenumber is the zonal one.
double Layout::spacingAlong(int axis) const {
  const double span = lattice_.coordinate(axis, samples_.hi[axis] - 1) -
                      lattice_.coordinate(axis, samples_.lo[axis]);
  return span / (size_[axis] - 1) * norm(lattice_.basis[axis]) *
         (domain_.coordinates().isSphere() ? radiansPerDegree : 1);
}

void Layout::checkAxis(int axis) const {
  const CoordinateSystem& system = domain_.coordinates();
  const char name = "xyz"[axis];
  if (system.isSphere() ? lattice_.axisAlong(0) != axis
                        : !system.isCartesian() && system.axisOf(lattice_) == axis)
    fail("Axes has ", name,
         ", along which these Coordinates have no plane waves. Take it out, and "
         "transform along ",
         system.isSphere() ? "the longitudes." : "the axis of symmetry.");
  const int first = samples_.lo[axis], last = samples_.hi[axis] - 1;
  const double start = lattice_.coordinate(axis, first),
               step = (lattice_.coordinate(axis, last) - start) / (last - first);
  for (int i = first; i <= last; ++i)
    if (std::abs(lattice_.coordinate(axis, i) - start - (i - first) * step) >
        positionTolerance * step)
      fail("Axes has ", name,
           ", along which the grid is stretched. Take it out, and also out of "
           "AverageAxes for a spectrum at each ",
           name, "; or apply Resample To Image.");
}

int Layout::shellCount(int padding) const {
  double squares = 0;
  for (const int axis : transformed_) {
    const int highest = size_[axis] * padding / 2;
    squares += std::pow(highest * 2 * M_PI / (size_[axis] * spacingAlong(axis)) / shellWidth_, 2);
  }
  return static_cast<int>(std::sqrt(squares) + 0.5 + 2e-9) + 1;
}

ResultGrid Layout::shape() const {
  ResultGrid grid;
  grid.axisNames[0] = "Wavenumber";
  for (int shell = 0, count = shellCount(1); shell < count; ++shell)
    grid.place.coordinates[0].push_back(shell * shellWidth_);
  for (int axis = 1; axis < 3; ++axis) {
    const int own = remaining_[axis];
    if (own < 0) {
      grid.place.coordinates[axis] = {0};
      continue;
    }
    grid.axisNames[axis] = own == axis ? "" : "X";
    for (int i = samples_.lo[own]; i < samples_.hi[own]; ++i)
      grid.place.coordinates[axis].push_back(lattice_.positionAlong(own, i));
  }
  grid.place.points = Extent3::ofSize(Index3::generate(
      [&](int axis) { return static_cast<int>(grid.place.coordinates[axis].size()); }));
  return grid;
}

Shells Layout::shellsIn(const GridInput& grid) const {
  const IndexTransform& toGrid = grid.lattices[0].toGrid;
  std::vector<int> order = transformed_;
  for (const int axis : toGrid.axes.at)
    if (std::find(order.begin(), order.end(), axis) == order.end())
      order.push_back(axis);
  Shells shells{};
  shells.boxes = {Index3::filled(1), 1};
  shells.components = domain_.inputs()[0].components;
  shells.transformed = static_cast<int>(transformed_.size());
  shells.count = shellCount(padding());
  shells.curves = shape().place.points.count() / shellCount(1);
  for (int i = 0; i < 3; ++i) {
    const int axis = order[i];
    shells.ofGrid[i] = toGrid.inverse().axes[axis];
    shells.first[i] = toGrid(samples_).lo[shells.ofGrid[i]];
    shells.size[i] = size_[axis];
    if (i >= shells.transformed) {
      shells.boxes.count *= size_[axis];
      continue;
    }
    shells.boxes.size[i] = size_[axis] * padding();
    shells.isWindowed[i] = lattice_.period[axis] == 0 ? 1 : 0;
    shells.steps[i] = 2 * M_PI / (size_[axis] * spacingAlong(axis)) / shellWidth_;
  }
  return shells;
}

std::vector<BoxShare> Layout::sharesIn(const GridInput& grid) const {
  const Shells shells = shellsIn(grid);
  const MappingView mapping = grid.mapping.view([](const auto& table) { return table.data(); });
  const Index3 size =
      Index3::generate([&](int i) { return i < shells.transformed ? 1 : shells.size[i]; });
  std::vector<BoxShare> shares;
  Extent3::ofSize(size).forEach([&](Index3 at) {
    BoxShare& share = shares.emplace_back(BoxShare{0, 1});
    for (int i = shells.transformed; i < 3; ++i) {
      const int own = grid.lattices[0].toGrid.axes[shells.ofGrid[i]];
      if (own == remaining_[1] || own == remaining_[2])
        share.curve +=
            at[i] *
            std::int64_t{own == remaining_[2] && remaining_[1] >= 0 ? size_[remaining_[1]] : 1};
      else
        share.weight *=
            mapping.share(mapping.lattices[0], shells.ofGrid[i], shells.first[i] + at[i]);
    }
  });
  return shares;
}

std::vector<double> hannWindow(int length) {
  std::vector<double> window;
  for (int i = 0; i < length; ++i)
    window.push_back(std::pow(std::sin(M_PI * i / length), 2));
  const double scale =
      std::sqrt(length / std::inner_product(window.begin(), window.end(), window.begin(), 0.0));
  for (double& weight : window)
    weight *= scale;
  return window;
}

} // namespace eddyline::spectrum
