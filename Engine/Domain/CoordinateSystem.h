// What the property Coordinates makes of lattices.
#pragma once

#include "Domain/Lattice.h"
#include "Domain/Metric.h"

namespace eddyline {

struct CoordinateSystem {
  Coordinates kind = Coordinates::automatic;
  double sphereRadius = 6371008.8;
  /// Set if curvilinear grids in degrees were wrapped around the globe. Their positions are then
  /// Cartesian about its centre, but vectors are still east, north and up.
  bool isWrapped = false;
  double middleLongitude = 0; ///< If so, no longitude is more than 180 degrees from this one.

  bool isCartesian() const { return kind == Coordinates::cartesian; }
  bool isSphere() const { return kind == Coordinates::longitudeLatitude; }
  bool maybeSphere() const { return isSphere() || kind == Coordinates::automatic; }

  void checkRadius() const;
  /// Throws unless the lattice can be in this coordinate system.
  void check(const Lattice& lattice) const;

  /// The lattice's axis along which the metric changes.
  int axisOf(const Lattice& lattice) const;
  /// The latitude, or signed distance from the axis of symmetry, at a coordinate along axisOf().
  double heightAt(const Lattice& lattice, double coordinate) const;
  /// Units of y per unit of length.
  double north() const;

  /// The factor that takes a lattice's volumes, weighted by meanWeight(), to those of the world.
  double volumeUnit(const Lattice& lattice) const;
  /// The metric at an index along axisOf(). The caller, who knows a sample's width, sets `within`.
  MetricRow rowAt(const Lattice& lattice, int index) const;
  /// The mean of cos(latitude) or of the distance from the axis, between two coordinates.
  double meanWeight(const Lattice& lattice, double from, double to) const;

  /// The box of the lattice's indices that lie between the poles, unbounded along the other axes.
  Extent3 betweenPoles(const Lattice& lattice) const;
};

/// Whether y could be a latitude in degrees, allowing for the rounding in files.
inline bool isLatitude(double y) {
  return std::abs(y) <= 90.5;
}

/// What Automatic means for the lattices. Where x goes round 360 but y stops short of the poles,
/// the grid could be a globe or flat. That is an error if the difference `matters`.
Coordinates guessCoordinates(const std::vector<Lattice>& lattices, bool matters);

} // namespace eddyline
