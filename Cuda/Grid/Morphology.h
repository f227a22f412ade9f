// Growing a grid and finding its boundary, on the masks alone, a row of samples at a time.
#pragma once

#include "Grid/Insert.h"

#include <vector>

namespace eddyline {

/// The bits of the row of samples that lies `by` from the row that starts at `slot`.
template <class Shape>
EDDYLINE_HD std::uint32_t rowAt(const TopologyView<Shape::dim>& topology, MaskView<Shape> mask,
                                Slot slot, typename Shape::Point by) {
  constexpr int width = Shape::rowWidth;
  const int skipped = by[0] & (width - 1);
  by[0] -= skipped;
  const std::uint32_t first = mask.bits(moved<Shape>(topology, slot, by), width);
  if (skipped == 0)
    return first;
  by[0] += width;
  const std::uint32_t second = mask.bits(moved<Shape>(topology, slot, by), width);
  return (first >> skipped | second << (width - skipped)) & ~0U >> (32 - width);
}

/// A bit for each of the 32 samples from `offset` on in block `key`, set if it lies in `extent`.
template <class Shape>
EDDYLINE_HD std::uint32_t bitsIn(const CartesianExtent<Shape::dim>& extent,
                                 typename Shape::Point key, int offset) {
  const CartesianExtent<Shape::dim> part = extent.intersect(Shape::extentOf(key));
  if (part.empty() || part == Shape::extentOf(key))
    return part.empty() ? 0 : Shape::fullWord;
  std::uint32_t bits = 0;
  for (int i = 0; i < smaller(32, int{Shape::size}); ++i)
    bits |= part.contains(Shape::sampleAt(key, offset + i)) ? 1U << i : 0;
  return bits;
}

namespace detail {
/// The mask of existing samples, dilated by `radius` if `grow`, and else eroded by it.
template <class Grid>
Buffer<std::uint32_t> spreadMask(const Grid& grid, typename Grid::Point radius,
                                 Neighbourhood neighbourhood, bool grow) {
  using Shape = typename Grid::Shape;
  const auto& context = grid.context();
  const typename Grid::View view = grid.view();
  const auto copyOfMask = [&] {
    Buffer<std::uint32_t> copy = context.template allocate<std::uint32_t>(view.words());
    context.copy(copy.data(), view.existing.words, copy.size());
    return copy;
  };
  Buffer<std::uint32_t> result = copyOfMask();
  Buffer<std::uint32_t> current = copyOfMask();
  Buffer<std::uint32_t> next = copyOfMask();
  for (int axis = 0; axis < Shape::dim; ++axis) {
    if (neighbourhood == Neighbourhood::star)
      context.copy(current.data(), view.existing.words, current.size());
    // Each sweep about doubles the distance covered, through samples between source and target.
    for (int covered = 0, step = 1; covered < radius[axis]; covered += step) {
      step = smaller(covered + 1, radius[axis] - covered);
      const auto by = Shape::Point::along(axis, step);
      const MaskView<Shape> in{current.data()};
      std::uint32_t* const out = next.data();
      std::uint32_t* const all = result.data();
      context.forEach(view.words(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
        std::uint32_t word = in.words[i];
        const bool settled = word == (grow ? Shape::fullWord : 0);
        for (int bit = 0; bit < smaller(32, int{Shape::size}) && !settled; bit += Shape::rowWidth) {
          const Slot row{static_cast<int>(i / Shape::maskWords),
                         static_cast<int>(i % Shape::maskWords) * 32 + bit};
          const std::uint32_t below = rowAt(view.topology, in, row, -by);
          const std::uint32_t above = rowAt(view.topology, in, row, by);
          const std::uint32_t wholeRow = ~0U >> (32 - Shape::rowWidth);
          word =
              grow ? word | (below | above) << bit : word & ~((wholeRow ^ (below & above)) << bit);
        }
        out[i] = word;
        all[i] = grow ? all[i] | word : all[i] & word;
      });
      std::swap(current, next);
    }
  }
  return result;
}

/// Adds to `keys` all keys up to `blocks` from them along `axis`, but spreads no key past `limit`.
template <class Context, int Dim>
Buffer<Index<Dim>> spreadKeys(const Context& context, Buffer<Index<Dim>> keys, int axis, int blocks,
                              const CartesianExtent<Dim>& limit) {
  for (int covered = 0, step = 1; covered < blocks; covered += step) {
    step = smaller(covered + 1, blocks - covered);
    Buffer<Index<Dim>> buffer = context.template allocate<Index<Dim>>(3 * keys.size());
    const Index<Dim>* const from = keys.data();
    Index<Dim>* const more = buffer.data();
    context.forEach(buffer.size(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
      const int own = from[i / 3][axis];
      more[i] = from[i / 3];
      more[i][axis] =
          smaller(larger(own + step * static_cast<int>(i % 3 - 1), smaller(own, limit.lo[axis])),
                  larger(own, limit.hi[axis] - 1));
    });
    keys = distinct(context, std::move(buffer));
  }
  return keys;
}

template <int Dim>
void checkRadius(Index<Dim> radius) {
  for (int axis = 0; axis < Dim; ++axis)
    if (radius[axis] < 0 || radius[axis] > coordinateLimit)
      fail("The radius is ", radius[axis], ". Give one from 0 to 2^29.");
}
} // namespace detail

/// Adds each sample in `limit` within `radius` of an existing one. New samples hold the background.
template <class Grid>
void dilate(Grid& grid, typename Grid::Point radius,
            Neighbourhood neighbourhood = Neighbourhood::full,
            const typename Grid::Extent& limit = typename Grid::Extent{}.grow(coordinateLimit)) {
  using Shape = typename Grid::Shape;
  using Point = typename Grid::Point;
  detail::checkRadius(radius);
  const auto& context = grid.context();
  std::vector<Buffer<Point>> sets; // One set of keys for each arm of a star.
  for (int axis = 0; axis < Shape::dim; ++axis) {
    if (axis == 0 || neighbourhood == Neighbourhood::star)
      context.copy(sets.emplace_back(context.template allocate<Point>(grid.blocks())).data(),
                   grid.view().topology.keys, grid.blocks());
    sets.back() =
        detail::spreadKeys(context, std::move(sets.back()), axis,
                           ceilDiv(radius[axis], Shape::edge(axis)), limit.coarsen(Shape::edges()));
  }
  for (const Buffer<Point>& keys : sets)
    grid.addBlocks(keys.data(), keys.size());

  const Buffer<std::uint32_t> buffer = detail::spreadMask(grid, radius, neighbourhood, true);
  std::uint32_t* const other = buffer.data(); // The grown mask, and later the old mask.
  const typename Grid::View view = grid.view();
  context.forEach(view.words(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
    const std::uint32_t before = view.existing.words[i];
    if (other[i] != before)
      view.existing.words[i] |=
          other[i] & bitsIn<Shape>(limit, view.topology.keys[i / Shape::maskWords],
                                   static_cast<int>(i % Shape::maskWords) * 32);
    other[i] = before;
  });
  try {
    freeEmptyBlocks(grid);
  } catch (...) {
    context.copy(view.existing.words, other, buffer.size());
    throw;
  }
}

/// Makes padding of exactly those samples that lack a neighbour within `radius`.
template <class Grid>
void tagBoundary(Grid& grid, typename Grid::Point radius,
                 Neighbourhood neighbourhood = Neighbourhood::full) {
  detail::checkRadius(radius);
  const Buffer<std::uint32_t> buffer = detail::spreadMask(grid, radius, neighbourhood, false);
  const std::uint32_t* const interior = buffer.data();
  const typename Grid::View view = grid.view();
  grid.context().forEach(view.words(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
    view.padded.words[i] = view.existing.words[i] & ~interior[i];
  });
}

} // namespace eddyline
