#pragma once

#include "Index/CartesianExtent.h"

#include <utility>

namespace eddyline {

/// The size of a block along each axis, and the arithmetic between samples and blocks.
///
/// A sample is at `key * edges() + local`; its offset in the block counts with axis 0 fastest.
template <int... Edges>
struct BlockShape {
  static_assert(((Edges > 0 && (Edges & (Edges - 1)) == 0) && ...), "edges are powers of two");

  static constexpr int dim = sizeof...(Edges);
  static constexpr int size = (Edges * ...);
  static constexpr int maskWords = (size + 31) / 32;
  static constexpr std::uint32_t fullWord = ~0U >> (size < 32 ? 32 - size : 0);
  using Point = Index<dim>;

  EDDYLINE_HD static constexpr Point edges() { return {{Edges...}}; }

  EDDYLINE_HD static constexpr int edge(int axis) {
    int result = 1;
    int next = 0;
    ((result = next++ == axis ? Edges : result), ...);
    return result;
  }

  /// How many samples of a row along axis 0 have their bits in one word of a mask.
  static constexpr int rowWidth = edge(0) < 32 ? edge(0) : 32;

  /// Distance in the block between neighbours along `axis`.
  EDDYLINE_HD static constexpr int stride(int axis) {
    int result = 1;
    int next = 0;
    ((result *= next++ < axis ? Edges : 1), ...);
    return result;
  }

  /// Key of the block that holds `sample`.
  EDDYLINE_HD static constexpr Point keyOf(Point sample) {
    return Point::generate([&](int axis) { return (sample[axis] & -edge(axis)) / edge(axis); });
  }

  EDDYLINE_HD static constexpr int offsetOf(Point sample) {
    int offset = 0;
    for (int axis = 0; axis < dim; ++axis)
      offset += (sample[axis] & (edge(axis) - 1)) * stride(axis);
    return offset;
  }

  /// Position of `offset` in its block along one axis.
  EDDYLINE_HD static constexpr int local(int offset, int axis) {
    return static_cast<int>(static_cast<unsigned>(offset) / stride(axis)) & (edge(axis) - 1);
  }

  EDDYLINE_HD static constexpr Point local(int offset) {
    return Point::generate([&](int axis) { return local(offset, axis); });
  }

  /// Bit `2 * axis + side` for each face that a position in the block touches.
  EDDYLINE_HD static constexpr unsigned facesAt(Point position) {
    unsigned faces = 0;
    for (int axis = 0; axis < dim; ++axis)
      faces |= ((position[axis] == 0 ? 1U : 0U) | (position[axis] == edge(axis) - 1 ? 2U : 0U))
               << 2 * axis;
    return faces;
  }

  /// As a call, this would stall on reading back the point that it returns.
  __attribute__((always_inline)) EDDYLINE_HD static constexpr Point sampleAt(Point key,
                                                                             int offset) {
    return key * edges() + local(offset);
  }

  EDDYLINE_HD static constexpr CartesianExtent<dim> extentOf(Point key) {
    return CartesianExtent<dim>::at(key).refine(edges());
  }
};

namespace detail {
template <int Edge, int... Axes>
BlockShape<(Axes * 0 + Edge)...> cubeOf(std::integer_sequence<int, Axes...>);
} // namespace detail

/// A block with the same edge along each of `Dim` axes.
template <int Dim, int Edge>
using CubeBlock = decltype(detail::cubeOf<Edge>(std::make_integer_sequence<int, Dim>{}));

} // namespace eddyline
