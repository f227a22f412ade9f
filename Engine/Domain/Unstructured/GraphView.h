// The samples of a mesh that is no lattice, as kernels see them.
//
// They fill the slots of a row of blocks in turn, so a sample's number is that of its slot, and the
// fields, masks and pointwise kernels are those of any grid. Only neighbours come from lists.
//
//     | lower ranks' halo | part 0 | part 1 | ... | higher ranks' halo |
#pragma once

#include "Domain/Listed/SampleSet.h"
#include "Domain/Unstructured/Cell.h"
#include "Grid/BlockGrid.h"
#include "Platform/Real.h"

namespace eddyline {

/// Where a sample's component lies in a field of that many.
EDDYLINE_HD std::int64_t indexInField(int sample, int components, int component = 0) {
  const Slot slot = slotAt<TileShape>(sample);
  return (std::int64_t{slot.block} * components + component) * TileShape::size + slot.offset;
}

EDDYLINE_HD bool hasBit(const std::uint32_t* mask, int sample) {
  return (mask[sample >> 5] >> (sample & 31) & 1) != 0;
}

/// The cells that this rank contours, with the sample's number if they are samples.
struct SurfaceCells {
  struct Head {
    CellKind kind;
    bool isInverted;
  };

  int count, pointCount;
  const Head* heads;
  ListsView corners; ///< If the samples are points, the corners refer to those.
  /// If the samples are cells: the points, and for each the samples around it.
  const Vector<double>* points;
  ListsView around;
};

/// What differences to other samples add to each sample's gradient, while all those are valid.
struct WeightsView {
  ListsView stencils;  ///< The other samples. There are none if the sample has no gradient.
  const void* factors; ///< A Vector for each item of the stencils.
  bool areDouble;

  template <class Real>
  EDDYLINE_HD const Vector<Real>* as() const {
    return static_cast<const Vector<Real>*>(factors);
  }
};

struct GraphView {
  int samples;   ///< 0 unless the grid is a mesh's.
  bool ofCells;  ///< Whether they are cells, and not points.
  int dimension; ///< Of the cells.
  int span;      ///< In how many directions samples have neighbours: fewer if one cell thick.
  /// Through faces for cells, and along edges for points. A face of a boundary patch is a sample
  /// beside its cell, without neighbours of its own.
  ListsView neighbours;
  const double* places; ///< A field of x, y, z and the volume.
  /// If `span` is 2, each sample's normal times its area. If it is 1, its tangent.
  const Vector<double>* directions;
  WeightsView weights;
  SurfaceCells cells;

  /// This graph with weights. If those have no stencils, its neighbours are theirs.
  GraphView with(const WeightsView& found) const {
    GraphView graph = *this;
    graph.weights = found;
    graph.weights.stencils = found.stencils.starts != nullptr ? found.stencils : neighbours;
    return graph;
  }

  EDDYLINE_HD Vector<double> position(int sample) const {
    const double* const x = places + indexInField(sample, 4);
    return {{x[0], x[TileShape::size], x[2 * TileShape::size]}};
  }
  EDDYLINE_HD double volume(int sample) const { return places[indexInField(sample, 4, 3)]; }
  FieldRef positions() const { return {const_cast<double*>(places), 4, 0, ScalarType::float64}; }
};

} // namespace eddyline
