// Where the samples of a grid lie in the world, for either back end.
#pragma once

#include "Grid/Buffer.h"
#include "Index/CartesianExtent.h"
#include "Platform/Tensor.h"

#include <vector>

namespace eddyline {

/// One lattice, along the grid's axes and in its indices.
struct PlacedLattice {
  int firstKey;     ///< The lowest block key on the last axis that is this lattice's.
  int lift;         ///< Where the lattice's index 0 lies on that axis.
  Extent3 samples;  ///< Without what lies beyond periodic faces.
  Extent3 distinct; ///< Also without a last plane that repeats the first.
  Vector<double> origin;
  Tensor<double> steps; ///< As in Lattice.
  Tensor<double> dual;  ///< Row a takes a world vector to its `steps` along axis a.
  double volume; ///< Of a unit of coordinates along all axes, as a share of the whole input's box.
  bool mirrored; ///< Whether the steps are left-handed.
  bool stretched;
  std::int64_t table[3]; ///< If stretched, where index 0 would be among the coordinates.
                         ///< Thicknesses follow them.
};

struct GeometryView {
  const PlacedLattice* lattices;
  int count;
  const double* coordinates;

  EDDYLINE_HD const PlacedLattice& latticeOf(Index3 key) const {
    return *lastReached(lattices, count,
                        [&](const PlacedLattice& placed) { return placed.firstKey <= key[2]; });
  }

  /// Of an index at most one outside `samples`. Past an end, the last spacing goes on.
  EDDYLINE_HD double coordinate(const PlacedLattice& lattice, int axis, int index) const {
    return lattice.stretched ? coordinates[lattice.table[axis] + index]
                             : index - (axis == 2 ? lattice.lift : 0);
  }

  /// From halfway to the sample below to halfway to the one above.
  EDDYLINE_HD double width(const PlacedLattice& lattice, int axis, int index) const {
    return (coordinate(lattice, axis, index + 1) - coordinate(lattice, axis, index - 1)) / 2;
  }

  /// That width, except that a cell has its own.
  EDDYLINE_HD double thickness(const PlacedLattice& lattice, int axis, int index) const {
    return lattice.stretched
               ? coordinates[lattice.table[axis] + index + lattice.samples.size(axis) + 1]
               : 1;
  }
};

struct Geometry {
  std::vector<PlacedLattice> lattices;
  std::vector<double> coordinates;

  GeometryView view() const {
    return {lattices.data(), static_cast<int>(lattices.size()), coordinates.data()};
  }
};

/// A copy in the memory of a context.
class GeometryCopy {
public:
  template <class Context>
  GeometryCopy(const Context& context, const Geometry& geometry)
      : lattices_(context.upload(geometry.lattices)),
        coordinates_(context.upload(geometry.coordinates)) {}

  GeometryView view() const {
    return {lattices_.data(), static_cast<int>(lattices_.size()), coordinates_.data()};
  }

private:
  Buffer<PlacedLattice> lattices_;
  Buffer<double> coordinates_;
};

} // namespace eddyline
