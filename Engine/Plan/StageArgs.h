// What a stencil of the filters gets to see, on either back end.
#pragma once

#include "Grid/BlockView.h"

#include <cstddef>

namespace eddyline {

using VolumeBlock = BlockShape<8, 8, 8>;
/// For flat grids, whose axes are ordered to put the flat one last.
using PlaneBlock = BlockShape<16, 16, 1>;

/// Axes along which a block has neighbours.
template <class Shape>
inline constexpr int activeAxes = Shape::edge(2) > 1 ? 3 : 2;

/// Calls `visit(Shape{}, Real{})` with the types that the run-time choices name.
template <class F>
void withTypes(bool planar, bool isDouble, F visit) {
  const auto withShape = [&](auto real) {
    planar ? visit(PlaneBlock{}, real) : visit(VolumeBlock{}, real);
  };
  isDouble ? withShape(double{}) : withShape(float{});
}

/// A field of float or double values, from block `firstBlock` on. Without data it is not wanted.
struct FieldRef {
  void* data = nullptr;
  int components = 0;
  int firstBlock = 0;
  bool isDouble = false;

  template <class Shape, class T>
  EDDYLINE_HD T* plane(int block, int component) const {
    return FieldView<Shape, T>{static_cast<T*>(data), components * Shape::size}.plane(
        block - firstBlock, component);
  }

  /// Calls `visit(pointer)` with the plane as it is typed, to write a `Value` to it. Only results
  /// computed in double are ever stored with less precision, and none with more.
  template <class Shape, class Value, class F>
  EDDYLINE_HD void write(int block, int component, F visit) const {
    if constexpr (sizeof(Value) == sizeof(double)) {
      if (isDouble)
        return visit(plane<Shape, double>(block, component));
    }
    visit(plane<Shape, float>(block, component));
  }
};

struct StageArgs {
  static constexpr int maxOutputs = 16;

  TopologyView<3> topology;
  std::uint32_t* valid;
  bool planar;
  FieldRef input;
  FieldRef loaded; ///< The input of the first stage.
  FieldRef outputs[maxOutputs];
  const std::byte* tables; ///< Constants that the stencil's parameters refer to by offset.
  double fill;             ///< The result of an invalid sample.
  int firstBlock;
  int blocks;

  template <class T>
  EDDYLINE_HD const T* table(std::size_t offset) const {
    return reinterpret_cast<const T*>(tables + offset);
  }
};

} // namespace eddyline
