#include "Domain/CoordinateSystem.h"

#include "Domain/Globe.h"

namespace eddyline {
namespace {

constexpr double degree = radiansPerDegree;

int worldAxisOf(const CoordinateSystem& system) {
  return system.kind == Coordinates::aboutY ? 0 : 1;
}

/// How far a sample may miss a pole or the axis.
double slackAt(const CoordinateSystem& system, const Lattice& lattice, int index) {
  const int axis = system.axisOf(lattice);
  return lattice.flat(axis)
             ? 0
             : positionTolerance * norm(lattice.basis[axis]) *
                   (lattice.coordinate(axis, index + 1) - lattice.coordinate(axis, index - 1)) / 2;
}

double heightOf(const CoordinateSystem& system, const Lattice& lattice, int index) {
  return system.heightAt(lattice, lattice.coordinate(system.axisOf(lattice), index));
}

} // namespace

void CoordinateSystem::checkRadius() const {
  if (isSphere() && !(sphereRadius > 0 && isFinite(sphereRadius)))
    fail("SphereRadius is ", sphereRadius, ". Give a length above 0, such as 6371008.8.");
}

void CoordinateSystem::check(const Lattice& lattice) const {
  if (isCartesian())
    return;
  checkRadius();
  for (int world = 0; world < 3; ++world)
    if (lattice.axisAlong(world) < 0)
      fail("Coordinates other than Cartesian need a grid along x, y and z, and the image's "
           "direction matrix turns it. Remove the matrix, or set Coordinates to Cartesian.");
  if (!isSphere() && !lattice.flat(lattice.axisAlong(2)))
    fail("An axisymmetric flow is given in the plane z = 0, but the grid has ",
         lattice.extent.size(lattice.axisAlong(2)),
         " samples along z. Extract that plane, or set Coordinates to Cartesian.");
  const int axis = axisOf(lattice);
  for (const int end : {lattice.core.lo[axis], lattice.core.hi[axis] - 1})
    if (const double y = heightOf(*this, lattice, end);
        isSphere() && std::abs(y) > 90 + slackAt(*this, lattice, end))
      fail("Coordinates is Longitude Latitude, but y reaches ", y,
           ". Give the grid longitudes as x and latitudes from -90 to 90 as y, in degrees.");
}

int CoordinateSystem::axisOf(const Lattice& lattice) const {
  return lattice.axisAlong(worldAxisOf(*this));
}

double CoordinateSystem::heightAt(const Lattice& lattice, double coordinate) const {
  const int world = worldAxisOf(*this), axis = axisOf(lattice);
  return lattice.anchor[world] +
         lattice.basis[axis][world] * (lattice.fromAnchor[axis] + coordinate);
}

double CoordinateSystem::north() const {
  return isSphere() ? 1 / (sphereRadius * degree) : 1;
}

double CoordinateSystem::volumeUnit(const Lattice& lattice) const {
  if (!isSphere())
    return isCartesian() ? 1 : 2 * M_PI;
  const auto along = [&](int world) {
    return lattice.flat(lattice.axisAlong(world)) ? 1 : north();
  };
  return 1 / (along(0) * along(1));
}

MetricRow CoordinateSystem::rowAt(const Lattice& lattice, int index) const {
  const int axis = axisOf(lattice);
  const double height = heightOf(*this, lattice, index);
  const double toNext =
      meanWeight(lattice, lattice.coordinate(axis, index), lattice.coordinate(axis, index + 1));
  if (isSphere()) {
    // A sample at a pole stands for the cap around it, which reaches halfway to the next.
    const double slack = slackAt(*this, lattice, index);
    const double latitude =
        std::abs(height) < 90 - slack ? height : 90 - slack / positionTolerance / 4;
    return {north() / std::cos(latitude * degree), std::tan(latitude * degree) / sphereRadius, 0,
            toNext};
  }
  return {1, std::abs(height) > slackAt(*this, lattice, index) ? 1 / height : 0, 0, toNext};
}

double CoordinateSystem::meanWeight(const Lattice& lattice, double from, double to) const {
  const double a = heightAt(lattice, from), b = heightAt(lattice, to);
  if (!isSphere())
    return a * b >= 0 ? std::abs(a + b) / 2 : (a * a + b * b) / std::abs(2 * (b - a));
  const double low = std::clamp(a, -90.0, 90.0) * degree,
               high = std::clamp(b, -90.0, 90.0) * degree;
  return std::cos((low + high) / 2) *
         (a == b ? 1 : 2 * std::sin((high - low) / 2) / ((b - a) * degree));
}

Extent3 CoordinateSystem::betweenPoles(const Lattice& lattice) const {
  Extent3 box = lattice.extent.grow(2 * maxAxisSamples);
  const int axis = axisOf(lattice);
  const auto isAtPole = [&](int index) {
    return std::abs(heightOf(*this, lattice, index)) >= 90 - slackAt(*this, lattice, index);
  };
  for (int i = lattice.extent.lo[axis]; i < lattice.extent.hi[axis] && isAtPole(i); ++i)
    box.lo[axis] = i + 1;
  for (int i = lattice.extent.hi[axis] - 1;
       i >= std::max(box.lo[axis], lattice.extent.lo[axis]) && isAtPole(i); --i)
    box.hi[axis] = i;
  return box;
}

Coordinates guessCoordinates(const std::vector<Lattice>& lattices, bool matters) {
  if (lattices.empty() || lattices[0].curved || lattices[0].axisAlong(0) < 0 ||
      lattices[0].axisAlong(1) < 0)
    return Coordinates::cartesian;
  const Lattice& first = lattices[0];
  const Interval x = boundsAlong(lattices, {{1, 0, 0}}), y = boundsAlong(lattices, {{0, 1, 0}});
  const bool looksLikeIndices = x.low == 0 && y.low == 0;
  if (circleOf(first, first.axisAlong(0), x) == Circle::open || !isLatitude(y.low) ||
      !isLatitude(y.high) || y.low == y.high || looksLikeIndices)
    return Coordinates::cartesian;

  const int north = first.axisAlong(1);
  double spacing = 0;
  for (int i = first.core.lo[north] + 1; i < first.core.hi[north]; ++i)
    spacing = std::max(spacing, first.coordinate(north, i) - first.coordinate(north, i - 1));
  spacing *= norm(first.basis[north]) * (1 + positionTolerance);
  if (y.low <= spacing - 90 && y.high >= 90 - spacing)
    return Coordinates::longitudeLatitude;
  if (matters)
    fail("The grid's x goes round 360 and its y runs from ", y.low, " to ", y.high,
         ", so they may be degrees on a globe or lengths. Set Coordinates to Longitude Latitude or "
         "to Cartesian.");
  return Coordinates::cartesian;
}

} // namespace eddyline
