// From the indices of a grid to the world. Derivatives, surfaces, volumes and Laplace's equation
// all take their geometry from here, on either back end.
#pragma once

#include "Domain/Globe.h"
#include "Domain/Metric.h"
#include "Index/CartesianExtent.h"

#include <vector>

namespace eddyline {

/// Takes derivatives by the coordinates along the grid's axes to the world.
template <class Real>
struct ChainRule {
  Tensor<Real> toWorld;     ///< Times the first derivatives, it gives the gradient.
  Vector<Real> toLaplacian; ///< The factor of each second derivative.
  bool plain;   ///< Whether the lattice is uniform, and each of its axes along one of the world's.
  Index3 world; ///< If plain, the world's axis for each axis of the grid.

  /// If plain, the one entry of `toWorld` for an axis of the grid.
  EDDYLINE_HD Real inverseSpacing(int axis) const { return toWorld[world[axis]][axis]; }
};

/// One lattice, along the grid's axes and in its indices. A position is `origin` plus each row of
/// `basis` times the coordinate along that axis; except on a curved grid, whose positions are a
/// field.
struct MappedLattice {
  ChainRule<float> inFloat;
  ChainRule<double> inDouble;
  int firstKey;   ///< The lowest block key on the last axis that is this lattice's.
  int normal;     ///< The world axis that a planar flow leaves out; 2 in a volume.
  bool stretched; ///< Whether its coordinates are in the Mapping's table. Else they count samples.
  bool mirrored;  ///< Whether `basis` is left-handed.
  bool uneven;    ///< Whether its samples differ in volume: if stretched, or not Cartesian.
  std::int64_t table[3]; ///< If uneven, where index 0 would be in the Mapping's tables.
  int metricAxis;        ///< The axis along which the metric changes, unless Cartesian.

  Vector<double> toCoordinate; ///< Unless stretched, an index plus this is its coordinate.
  Extent3 samples;             ///< The lattice's samples, without what lies beyond periodic faces.
  Extent3 distinct;            ///< `samples` without a last plane that repeats the first.
  Extent3 regular; ///< Where the metric allows derivatives: everywhere but at a sphere's poles.
  Index3 size;     ///< The samples along each axis of the lattice, or of a curved one's family.
  Index3 halfEnds; ///< 1 along axes whose first and last samples lie on the domain's faces.
  Vector<double> origin;
  Tensor<double> basis;
  Tensor<double> dual; ///< Row a takes a world vector to its coordinate along axis a.
  double volume; ///< The volume of a unit cube of coordinates, as a share of the whole input's box.

  template <class Real>
  EDDYLINE_HD const ChainRule<Real>& chainRule() const {
    if constexpr (sizeof(Real) == 4)
      return inFloat;
    else
      return inDouble;
  }
};

struct MappingView {
  const MappedLattice* lattices;
  int count;
  const double* coordinates;
  const double* thicknesses;
  const MetricRow* metrics;
  Coordinates system;
  double north; ///< Units of y per unit of length.

  EDDYLINE_HD bool hasMetric() const { return system != Coordinates::cartesian; }

  template <class Real>
  EDDYLINE_HD Metric<Real> metricOf(const MetricRow& row) const {
    return {system, static_cast<Real>(row.east), static_cast<Real>(north),
            static_cast<Real>(row.curvature)};
  }

  /// The metric's factor on face area over distance, from a sample to the next along an axis.
  EDDYLINE_HD double conductance(const MappedLattice& lattice, int axis, Index3 at) const {
    if (!hasMetric())
      return 1;
    const MetricRow& row = metrics[lattice.table[lattice.metricAxis] + at[lattice.metricAxis]];
    if (axis == lattice.metricAxis)
      return row.toNext;
    const double scale =
        (std::abs(normalised(lattice.basis[axis])[0]) > 0.5 ? row.east : 1) / north;
    return row.within * scale * scale;
  }

  /// A short way near a position, as lengths. On a sphere, it is given in degrees.
  EDDYLINE_HD Vector<double> inLengths(const Vector<double>& way,
                                       const Vector<double>& near) const {
    return system != Coordinates::longitudeLatitude
               ? way
               : Vector<double>{{way[0] * std::cos(near[1] * radiansPerDegree) / north,
                                 way[1] / north, way[2]}};
  }

  EDDYLINE_HD const MappedLattice& latticeOf(const Index3& key) const {
    return *lastReached(lattices, count,
                        [&](const MappedLattice& mapped) { return mapped.firstKey <= key[2]; });
  }

  /// The coordinate of an index along an axis. Past the lattice's ends, the last spacing goes on.
  EDDYLINE_HD double coordinate(const MappedLattice& lattice, int axis, int index) const {
    return lattice.stretched ? coordinates[lattice.table[axis] + index]
                             : index + lattice.toCoordinate[axis];
  }

  /// A sample's position, unless the grid is curved. Positions do not wrap at periodic faces.
  EDDYLINE_HD Vector<double> position(const MappedLattice& lattice, Index3 at) const {
    Vector<double> sum = lattice.origin;
    EDDYLINE_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      sum = sum + lattice.basis[axis] * coordinate(lattice, axis, at[axis]);
    return sum;
  }

  /// A sample's width in coordinates: from halfway to the sample below to halfway to the one above.
  EDDYLINE_HD double width(const MappedLattice& lattice, int axis, int index) const {
    return (coordinate(lattice, axis, index + 1) - coordinate(lattice, axis, index - 1)) / 2;
  }

  /// Like width(), but a cell has its own width, and the result is weighted by the metric.
  EDDYLINE_HD double thickness(const MappedLattice& lattice, int axis, int index) const {
    return lattice.uneven ? thicknesses[lattice.table[axis] + index] : 1;
  }

  /// 1/2 for a point on a face of the domain, and else 1.
  EDDYLINE_HD static double partInside(const MappedLattice& lattice, int axis, int index) {
    const bool atEnd = index == lattice.samples.lo[axis] || index == lattice.samples.hi[axis] - 1;
    return atEnd && lattice.halfEnds[axis] != 0 ? 0.5 : 1;
  }

  /// A sample's thickness, as far as it lies in the domain.
  EDDYLINE_HD double share(const MappedLattice& lattice, int axis, int index) const {
    return thickness(lattice, axis, index) * partInside(lattice, axis, index);
  }

  /// A sample's weight in sums.
  EDDYLINE_HD double volume(const MappedLattice& lattice, Index3 at) const {
    return lattice.volume * share(lattice, 0, at[0]) * share(lattice, 1, at[1]) *
           share(lattice, 2, at[2]);
  }
};

class Domain;
struct GridInput;

struct Mapping {
  /// Each axis's part of the tables starts at a multiple of `padding`, and reaches that far beyond
  /// the lattice's blocks. So a block's entries are always one aligned group, a block edge long.
  static constexpr int padding = 16;

  std::vector<MappedLattice> lattices;
  std::vector<double> coordinates, thicknesses;
  std::vector<MetricRow> metrics; ///< Numbered like `coordinates`; empty if Cartesian.
  Coordinates system = Coordinates::cartesian;
  double north = 1;
  double volumeUnit = 1; ///< Takes the lattices' volumes, which are shares, to world volumes.

  /// A view that reads each table at the address that `copy(table)` returns.
  template <class F>
  MappingView view(F copy) const {
    return {copy(lattices),
            static_cast<int>(lattices.size()),
            copy(coordinates),
            copy(thicknesses),
            copy(metrics),
            system,
            north};
  }

  Mapping() = default;
  Mapping(const Domain& domain, const GridInput& grid);
};

} // namespace eddyline
