// What the property Coordinates makes of lattices.
#pragma once

#include "Domain/Lattice.h"
#include "Domain/Metric.h"

#include <string>

namespace eddyline {

struct CoordinateSystem {
  Coordinates kind = Coordinates::cartesian;
  double sphereRadius = 6371008.8;

  bool isCartesian() const { return kind == Coordinates::cartesian; }
  bool isSphere() const { return kind == Coordinates::longitudeLatitude; }

  /// Throws unless it can be that of the lattice.
  void check(const Lattice& lattice) const;

  /// The lattice's axis along which the metric changes.
  int axisOf(const Lattice& lattice) const;
  /// The latitude or the signed distance from the axis, at a coordinate along that axis.
  double heightAt(const Lattice& lattice, double coordinate) const;
  /// Units of y for one of length.
  double north() const;

  /// What the volumes of a lattice, weighted by meanWeight(), lack of those of the world.
  double volumeUnit(const Lattice& lattice) const;
  /// `within` is left to the caller, who knows how far a sample reaches.
  MetricRow rowAt(const Lattice& lattice, int index) const;
  /// The mean of cos(latitude) or of the distance from the axis, between two coordinates.
  double meanWeight(const Lattice& lattice, double from, double to) const;

  /// The lattice's indices that lie between the poles. Along other axes it has no ends.
  Extent3 betweenPoles(const Lattice& lattice) const;
};

/// A warning if the lattices go round a globe in degrees, or else nothing.
std::string warnOfDegrees(const std::vector<Lattice>& lattices);

} // namespace eddyline
