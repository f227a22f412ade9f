#pragma once

#include "Grid/Team.h"
#include "Grid/TileLayout.h"
#include "Grid/TileRow.h"

#include <utility>

namespace eddyline {

template <class... Members>
using Reads = FieldList<Members...>;
template <class... Members>
using Writes = FieldList<Members...>;

namespace detail {
template <class Layout, class F>
struct TileMember {
  typename F::Value values[F::components * Layout::size];
};

template <class Layout, class Fields>
struct TileMemory;

template <class Layout, class... Members>
struct TileMemory<Layout, FieldList<Members...>> : TileMember<Layout, Members>... {
  std::uint32_t existing[Layout::sources * Layout::Shape::maskWords];
  std::uint32_t writable[Layout::Shape::maskWords];
};
} // namespace detail

/// One block with its ghosts and their mask, in the shared memory of a Team. Coordinates are
/// those of TileLayout.
template <class View, class Layout, class Inputs, class Outputs>
class Tile {
public:
  using Shape = typename View::Shape;
  using Point = typename View::Point;
  using Memory = detail::TileMemory<Layout, Inputs>;
  static_assert(Shape::extentOf({}).contains(Point::filled(larger(Layout::radius - 1, 0))),
                "ghosts come from the next block only");

  /// Loads the tile. `from` and `to` have the same blocks; `full` is the table of Topology::full().
  EDDYLINE_HD Tile(Memory& memory, const View& from, const View& to, const int* full, int block)
      : memory_(memory), from_(from), to_(to), full_(full), block_(block) {
    Inputs::forEach([&](auto field, int) {
      for (int c = 0; c < decltype(field)::components; ++c)
        loadPlane(field, c);
    });
    Team::forEach<Layout::sources * Shape::maskWords>([&](int first, int lane) {
      const int word = first + lane;
      memory_.existing[word] =
          from_.existing.bits({source(word / Shape::maskWords), word % Shape::maskWords * 32}, 32);
    });
    Team::forEach<Shape::maskWords>([&](int first, int lane) {
      memory_.writable[first + lane] =
          from_.existing.of(block_)[first + lane] & ~from_.padded.of(block_)[first + lane];
    });
    Team::wait();
  }

  /// A field that the stencil reads, with its ghosts. Writing to it changes only the tile.
  template <class F>
  EDDYLINE_HD TileView<Layout, View, F> in(F) const {
    static_assert(Inputs::template has<F>, "list the field in Reads");
    return {static_cast<detail::TileMember<Layout, F>&>(memory_).values, from_, block_};
  }

  /// The block of a field that the stencil writes, in the grid. Write only to the sample at hand.
  template <class F>
  EDDYLINE_HD TileView<BlockLayout<Shape>, View, F> out(F field) const {
    static_assert(Outputs::template has<F>, "list the field in Writes");
    return {to_.values.template field<Shape>(field).plane(block_), from_, block_};
  }

  /// Stores the block from in() to out(), except for padding.
  template <class F>
  EDDYLINE_HD void store(F field) const {
    forEachSample([&](auto... at) {
      for (int c = 0; c < F::components; ++c)
        out(field).data[BlockLayout<Shape>::offsetOf({{at...}}) + c * Shape::size] =
            in(field).data[Layout::offsetOf({{at...}}) + c * Layout::size];
    });
  }

  /// Whether a sample exists. It may lie at any distance, as in TileView::anywhere().
  EDDYLINE_HD bool exists(Point at) const {
    return Layout::holds(at)
               ? MaskView<Shape>{memory_.existing}[{Layout::sourceOf(at), Shape::offsetOf(at)}]
               : from_.exists(from_.neighbour({block_, 0}, at));
  }
  template <class... Ints>
  EDDYLINE_HD bool exists(int i, Ints... others) const {
    return exists(Point{{i, others...}});
  }

  /// The grid's coordinates of a place in the tile.
  template <class... Ints>
  EDDYLINE_HD Point sample(Ints... at) const {
    return from_.sample({block_, 0}) + Point{{at...}};
  }

  /// The faces of its block that a sample touches: bit `2 * axis + side` for each.
  template <class... Ints>
  EDDYLINE_HD unsigned faces(Ints... at) const {
    return Shape::facesAt(Point{{at...}});
  }

  /// Calls `visit(i, j, ...)` once for each sample that exists and is no padding, and then waits
  /// for the team. All threads of the team must call this function.
  template <class F>
  EDDYLINE_HD void forEachSample(F visit) const {
    std::uint32_t common = Shape::fullWord;
    for (const std::uint32_t word : memory_.writable)
      common &= word;
    const auto sweep = [&](auto isWritable) {
      Team::forEach<Shape::size>([&](int first, int lane) {
        if (isWritable(first, lane))
          spread(visit, Shape::local(first) + Shape::local(lane),
                 std::make_integer_sequence<int, Shape::dim>{});
      });
    };
    // Without branches, what one sample has read stays in registers for the next.
    if (common == Shape::fullWord)
      sweep([](int, int) { return true; });
    else
      sweep([&](int first, int lane) { return (memory_.writable[first / 32] >> lane & 1) != 0; });
    Team::wait();
  }

private:
  template <class F, int... Axes>
  EDDYLINE_HD static void spread(F& visit, Point at, std::integer_sequence<int, Axes...>) {
    visit(at[Axes]...);
  }

  EDDYLINE_HD int source(int number) const {
    if (Layout::ghosts == Neighbourhood::full)
      return full_[std::int64_t{block_} * Layout::sources + number];
    return number == 2 * Shape::dim ? block_
                                    : from_.topology.neighbour(block_, number / 2, number % 2);
  }

  template <class F>
  EDDYLINE_HD void loadPlane(F field, int component) const {
    const auto values = from_.values.template field<Shape>(field);
    auto* const plane = in(field).data + component * Layout::size;
    const auto background = from_.background.components(field)[component];
    const auto* const own = values.plane(block_, component);
    Team::forEach<Shape::size>([&](int first, int lane) {
      plane[Layout::offsetOf(Shape::local(lane)) + Layout::step(Shape::local(first))] =
          own[first + lane];
    });
    constexpr bool full = Layout::ghosts == Neighbourhood::full;
    loadFaces(values, component, plane, background, std::make_integer_sequence < int,
              full ? 1 : Shape::dim > {});
    if constexpr (full) {
      const auto rows = Shape::extentOf({}).grow(Layout::radius).lineStarts();
      Team::forEachInTurn(static_cast<int>(rows.count()), [&](int row) {
        Point start = rows.point(row);
        start[0] = 0;
        if (Layout::axesOutside(start) > 0)
          loadTileRow(values, component, from_.existing,
                      full_ + std::int64_t{block_} * Layout::sources, start, Layout::radius,
                      background, plane + Layout::offsetOf(start));
      });
    }
  }

  template <class T, int... Axes>
  EDDYLINE_HD void loadFaces(FieldView<Shape, T> values, int component, T* plane, T background,
                             std::integer_sequence<int, Axes...>) const {
    (loadFace<Axes, 0>(values, component, plane, background), ...);
    (loadFace<Axes, 1>(values, component, plane, background), ...);
  }

  template <int Axis, int Side, class T>
  EDDYLINE_HD void loadFace(FieldView<Shape, T> values, int component, T* plane,
                            T background) const {
    constexpr int below = Shape::stride(Axis);
    constexpr int edge = Shape::edge(Axis);
    const int neighbour = from_.topology.neighbour(block_, Axis, Side);
    // The tile's own block stands in for a missing one, so that no load waits behind a branch.
    const T* const theirs = values.plane(neighbour == noBlock ? block_ : neighbour, component);
    const auto inBlock = [](unsigned item) {
      return static_cast<int>(item / below * below * edge + item % below);
    };
    EDDYLINE_UNROLL
    for (int layer = 0; layer < Layout::radius; ++layer) {
      const int position = Side == 0 ? -1 - layer : edge + layer;
      Team::forEach<Shape::size / edge>([&](int first, int lane) {
        const T value = theirs[inBlock(lane) + (inBlock(first) + (position & (edge - 1)) * below)];
        plane[Layout::offsetOf(Shape::local(inBlock(lane))) +
              Layout::step(Shape::local(inBlock(first)) + Point::along(Axis, position))] =
            neighbour == noBlock ? background : value;
      });
    }
  }

  Memory& memory_;
  const View& from_;
  const View& to_;
  const int* full_;
  int block_;
};

} // namespace eddyline
