// Runs a user's lambda on every tile of a grid.
#pragma once

#include "Grid/SparseGrid.h"
#include "Grid/Tile.h"

namespace eddyline {

namespace detail {
template <class Tile, class View, class F>
struct VisitTile {
  View from, to;
  const int* full;
  F visit;

  EDDYLINE_HD void operator()(std::int64_t block, typename Tile::Memory& memory) const {
    visit(Tile(memory, from, to, full, static_cast<int>(block)));
  }
};

template <class F>
struct VisitSamples {
  F visit;

  template <class Tile>
  EDDYLINE_HD void operator()(const Tile& tile) const {
    tile.forEachSample([&](auto... at) { visit(tile, at...); });
  }
};
} // namespace detail

/// A stencil's type says all that is fixed when it is compiled. `View` is the grid's view type, so
/// one stencil and one lambda serve both contexts.
///
/// Reads see the values from before the sweep. So a field that is both read and written costs a
/// copy of the grid's values; writing to a second field does not.
template <class View, int Radius, class Inputs, class Outputs,
          Neighbourhood Ghosts = Neighbourhood::star>
struct TileStencil {
  using Tile =
      eddyline::Tile<View, TileLayout<typename View::Shape, Radius, Ghosts>, Inputs, Outputs>;

  /// Calls `visit(tile, i, j, ...)` for each sample that exists and is no padding.
  template <class Grid, class F>
  static void apply(Grid& grid, F visit) {
    applyToTiles(grid, detail::VisitSamples<F>{visit});
  }

  /// Has each thread of a team call `visit(tile)`, for several sweeps over one tile.
  template <class Grid, class F>
  static void applyToTiles(Grid& grid, F visit) {
    const auto& context = grid.context();
    View from = grid.view();
    bool overwrites = false;
    Inputs::forEach([&](auto field, int) { overwrites |= Outputs::template has<decltype(field)>; });
    const Buffer<std::byte> before =
        context.template allocate<std::byte>(overwrites ? grid.valueBytes() : 0);
    context.copy(before.data(), from.values.data, before.size());
    from.values.data = overwrites ? before.data() : from.values.data;
    context.template forEachTeam<typename Tile::Memory>(
        grid.blocks(), detail::VisitTile<Tile, View, F>{
                           from, grid.view(),
                           Ghosts == Neighbourhood::full ? grid.fullNeighbours() : nullptr, visit});
    grid.check();
  }
};

} // namespace eddyline
