// The owner of a sparse block grid, and what visits, counts and removes its samples.
//
// A SparseGrid is a BlockGrid whose two masks are `existing` and `padded`. Its fields are known at
// compile time, and so share one Aosoa, with a chunk for each block.
#pragma once

#include "Grid/BlockGrid.h"
#include "Grid/GridView.h"
#include "Grid/Select.h"

#include <limits>

namespace eddyline {

namespace detail {
/// Gives each block of `to` what it held in `from`; new blocks get no samples.
template <class Context, class View>
void moveBlocks(const Context& context, const View& from, const View& to) {
  const Buffer<int> buffer = context.template allocate<int>(to.topology.blocks);
  int* const sources = buffer.data();
  context.forEach(to.topology.blocks, [=] EDDYLINE_LAMBDA(std::int64_t block) {
    const int source = sources[block] = from.topology.find(to.topology.keys[block]);
    for (int word = 0; word < View::Shape::maskWords; ++word) {
      to.existing.of(block)[word] = from.existing.bits({source, 32 * word}, 32);
      to.padded.of(block)[word] = from.padded.bits({source, 32 * word}, 32);
    }
  });
  context.forEach(View::Fields::count > 0 ? to.slots() : 0, [=] EDDYLINE_LAMBDA(std::int64_t i) {
    const Slot slot = View::slotAt(i);
    const int source = sources[slot.block];
    to.values.at(slot.block, slot.offset) =
        source == noBlock ? to.background
                          : typename View::Values(from.values.at(source, slot.offset));
  });
}
} // namespace detail

/// `Shape` is a BlockShape such as `CubeBlock<3, 8>`, and `Members` are the fields. An operation
/// that throws leaves the samples as they were.
template <class ContextType, class BlockType, class... Members>
class SparseGrid {
  static_assert(BlockType::dim <= 4);

public:
  using Context = ContextType;
  using Shape = BlockType;
  using View = GridView<Shape, Members...>;
  using Point = typename Shape::Point;
  using Extent = CartesianExtent<Shape::dim>;
  using Values = typename View::Values;
  using Array = Aosoa<Shape::size, Members...>;
  static constexpr int dim = Shape::dim;

  explicit SparseGrid(Context context = Context(), const Values& background = {})
      : context_(std::move(context)), background_(background), values_(context_, 0) {}

  /// Copies a grid from any context into the memory of `context`.
  template <class Other>
  SparseGrid(Context context, const SparseGrid<Other, Shape, Members...>& other)
      : SparseGrid(std::move(context), other.view().background) {
    const View from = other.view();
    const auto bring = [&](auto* to, const auto* items, std::size_t count) {
      const auto onHost = other.context().download(items, count);
      context_.copy(to, onHost.data(), count);
      context_.synchronise();
    };
    allocate(context_.upload(other.context().download(from.topology.keys, other.blocks())));
    bring(blocks_.mask(0), from.existing.words, 2 * from.words());
    bring(values_.memory().data(), from.values.data, values_.memory().size());
  }

  const Context& context() const { return context_; }
  int blocks() const { return blocks_.topology().blocks; }
  const BlockGrid<dim>& blockGrid() const { return blocks_; }

  View view() const {
    return {blocks_.topology(), {blocks_.mask(0)}, {blocks_.mask(1)}, values_.view(), background_};
  }

  /// The table of Topology::full(), which is built on first use.
  const int* fullNeighbours() { return blocks_.fullNeighbours(context_); }

  /// The bytes of the keys, masks and neighbour tables; and the bytes of the values.
  std::size_t topologyBytes() const { return blocks_.topologyBytes(); }
  std::size_t valueBytes() const { return values_.memory().bytes(); }

  /// Makes these sorted, distinct keys the grid's blocks. Samples in other blocks are dropped.
  void setBlocks(Buffer<Point> keys) {
    if (keys.size() > std::numeric_limits<int>::max())
      fail("A grid cannot have ", keys.size(), " blocks. Use larger blocks.");
    check();
    SparseGrid next(context_, background_);
    next.allocate(std::move(keys));
    detail::moveBlocks(context_, view(), next.view());
    *this = std::move(next);
  }

  /// Adds an empty block for each key that the grid lacks. Keys may repeat.
  void addBlocks(const Point* keys, std::size_t count) {
    Buffer<Point> all = context_.template allocate<Point>(blocks() + count);
    context_.copy(all.data(), blocks_.topology().keys, blocks());
    context_.copy(all.data() + blocks(), keys, count);
    all = distinct(context_, std::move(all));
    if (all.size() > static_cast<std::size_t>(blocks()))
      setBlocks(std::move(all));
  }

  /// Calls Aosoa::check(). The library does so after your code; do so after your own launches.
  void check() const { values_.check(context_); }

private:
  void allocate(Buffer<Point> keys) {
    blocks_ = {context_, std::move(keys), Shape::size, 2};
    values_ = Array(context_, view().slots());
  }

  Context context_;
  Values background_;
  BlockGrid<dim> blocks_;
  Array values_;
};

/// Calls `visit(view, slot)` side by side for each sample that exists.
template <class Grid, class F>
void forEachSample(const Grid& grid, F visit) {
  const typename Grid::View view = grid.view();
  grid.context().forEach(view.slots(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
    if (view.existing[view.slotAt(i)])
      visit(view, view.slotAt(i));
  });
  grid.check();
}

template <class Grid>
std::int64_t countSamples(const Grid& grid) {
  const std::uint32_t* const words = grid.view().existing.words;
  return reduce(grid.context(), grid.view().words(), std::int64_t{0}, Plus{},
                [=] EDDYLINE_LAMBDA(std::int64_t i) { return std::int64_t{countBits(words[i])}; });
}

/// Removes the samples in `extent`. Their blocks stay until freeEmptyBlocks().
template <class Grid>
void removeSamples(Grid& grid, const typename Grid::Extent& extent) {
  forEachSample(grid, [=] EDDYLINE_LAMBDA(const typename Grid::View& view, Slot slot) {
    if (extent.contains(view.sample(slot)))
      view.remove(slot);
  });
}

template <class Grid>
void freeEmptyBlocks(Grid& grid) {
  const typename Grid::View view = grid.view();
  Buffer<typename Grid::Point> keys = select<typename Grid::Point>(
      grid.context(), grid.blocks(),
      [=] EDDYLINE_LAMBDA(std::int64_t block) { return view.existing.count(block) > 0; },
      [=] EDDYLINE_LAMBDA(std::int64_t block) { return view.topology.keys[block]; });
  if (keys.size() < static_cast<std::size_t>(grid.blocks()))
    grid.setBlocks(std::move(keys));
}

} // namespace eddyline
