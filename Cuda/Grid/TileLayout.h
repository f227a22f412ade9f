#pragma once

#include "Grid/GridView.h"

namespace eddyline {

/// Where a block and `Radius` layers of ghosts lie in shared memory. Coordinates count from the
/// block's first sample, so ghosts have negative ones, or ones past the edge.
template <class BlockType, int Radius, Neighbourhood Ghosts>
struct TileLayout {
  using Shape = BlockType;
  using Point = typename Shape::Point;
  static constexpr int dim = Shape::dim;
  static constexpr int radius = Radius;
  static constexpr Neighbourhood ghosts = Ghosts;

  /// How many blocks the tile takes samples from. In a star, the last source is the centre block.
  static constexpr int sources = Ghosts == Neighbourhood::star ? 2 * dim + 1 : fullNeighbours<dim>;

  /// Axis 1 is the slowest, and its stride is padded so that the rows of one warp, which follow
  /// each other along that axis, fall into different banks.
  EDDYLINE_HD static constexpr int stride(int axis) {
    int step = 1;
    for (int other = 0; other < dim; ++other)
      step *= other != 1 && (other < axis || axis == 1) ? Shape::edge(other) + 2 * Radius : 1;
    return axis == 1 && Shape::edge(0) < 32 ? step + floorMod(Shape::edge(0) - step, 32) : step;
  }
  static constexpr int size = stride(1) * (dim > 1 ? Shape::edge(1) + 2 * Radius : 1);

  EDDYLINE_HD static constexpr int step(Point by) {
    int offset = 0;
    EDDYLINE_UNROLL
    for (int axis = 0; axis < dim; ++axis)
      offset += by[axis] * stride(axis);
    return offset;
  }
  EDDYLINE_HD static constexpr int offsetOf(Point at) { return step(at + Point::filled(Radius)); }

  EDDYLINE_HD static constexpr int axesOutside(Point at) {
    int count = 0;
    for (int axis = 0; axis < dim; ++axis)
      count += at[axis] < 0 || at[axis] >= Shape::edge(axis) ? 1 : 0;
    return count;
  }

  EDDYLINE_HD static constexpr bool holds(Point at) {
    return Shape::extentOf({}).grow(Radius).contains(at) &&
           (Ghosts == Neighbourhood::full || axesOutside(at) <= 1);
  }

  /// The number of the source block that has the sample `at`, which the tile must hold.
  EDDYLINE_HD static constexpr int sourceOf(Point at) {
    const Point key = Shape::keyOf(at);
    if (Ghosts == Neighbourhood::full)
      return fullNeighbourNumber(key);
    int source = 2 * dim;
    for (int axis = 0; axis < dim; ++axis)
      source = key[axis] != 0 ? 2 * axis + (key[axis] > 0 ? 1 : 0) : source;
    return source;
  }
};

/// A block where it lies in the grid, addressed like a tile without ghosts.
template <class BlockType>
struct BlockLayout {
  using Shape = BlockType;
  static constexpr int size = Shape::size;

  EDDYLINE_HD static constexpr int offsetOf(typename Shape::Point at) {
    int offset = 0;
    EDDYLINE_UNROLL
    for (int axis = 0; axis < Shape::dim; ++axis)
      offset += at[axis] * Shape::stride(axis);
    return offset;
  }
  EDDYLINE_HD static constexpr bool holds(typename Shape::Point at) {
    return Shape::extentOf({}).contains(at);
  }
};

/// One field in a tile, to read and write as `u(i, j, k)`, or as `u(i, j, k)[component]`.
template <class Layout, class View, class F>
struct TileView {
  using Point = typename View::Point;

  typename F::Value* data;
  const View& grid;
  int block;

  EDDYLINE_HD decltype(auto) operator()(Point at) const {
    // In the grid itself, only samples that exist and are no padding may be touched.
    constexpr bool inGrid = std::is_same_v<Layout, BlockLayout<typename View::Shape>>;
    const bool held =
        !checkedBuild ||
        (Layout::holds(at) && (!inGrid || grid.isWritable({block, Layout::offsetOf(at)})));
    if (!held)
      Fault::of(Fault::tile, at).raise(grid.values.log, View::Fields::template numberOf<F>());
    auto* const first = held ? data + Layout::offsetOf(at) : inGrid ? grid.values.spare(F{}) : data;
    return grid.values.template componentsAt<Layout::size>(F{}, first).asMember();
  }
  template <class... Ints>
  EDDYLINE_HD decltype(auto) operator()(int i, Ints... others) const {
    static_assert(1 + sizeof...(Ints) == View::Shape::dim, "give a coordinate for each axis");
    return (*this)(Point{{i, others...}});
  }

  /// The value at any distance: what the tile does not hold is read from the grid.
  EDDYLINE_HD typename F::Value anywhere(Point at, int component = 0) const {
    return Layout::holds(at)
               ? data[Layout::offsetOf(at) + grid.values.checked(F{}, component) * Layout::size]
               : grid.get(F{}, grid.neighbour({block, 0}, at), component);
  }
};

} // namespace eddyline
