#pragma once

#include "Grid/BlockView.h"

namespace eddyline {

/// Copies one row of a tile: a block's width of samples from `start` on, and `ghosts` more at each
/// end. `start` counts from the block's first sample, and may lie in a neighbour. `near` are the
/// blocks around, by fullNeighbourNumber(). Samples that `present` lacks become `absent`.
template <class Shape, class T>
EDDYLINE_HD void loadTileRow(FieldView<Shape, T> field, int component, MaskView<Shape> present,
                             const int* near, typename Shape::Point start, int ghosts, T absent,
                             T* out) {
  constexpr int width = Shape::edge(0);
  constexpr int part = Shape::rowWidth;
  EDDYLINE_UNROLL
  for (int first = -width; first < 2 * width; first += part) {
    start[0] = first;
    const Slot slot{near[fullNeighbourNumber(Shape::keyOf(start))], Shape::offsetOf(start)};
    const std::uint32_t bits = present.bits(slot, part);
    const T* const in = field.plane(larger(slot.block, 0), component) + slot.offset;
    for (int x = first < 0 ? larger(-ghosts - first, 0) : 0;
         x < (first < width ? part : smaller(width + ghosts - first, +part)); ++x)
      out[first + x] = (bits >> x & 1) != 0 ? in[x] : absent;
  }
}

} // namespace eddyline
