// What a kernel gets to see, on either back end.
#pragma once

#include "Domain/GridInput.h"
#include "Grid/BlockGrid.h"

#include <variant>

namespace eddyline {

class DeviceContext;
class HostContext;

/// The context of the back end in use. `std::visit` then calls the code that is compiled for it.
#ifdef EDDYLINE_HAS_CUDA
using AnyContext = std::variant<const HostContext*, const DeviceContext*>;
#else
using AnyContext = std::variant<const HostContext*>;
#endif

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

/// Of a field of floats or doubles.
template <class Shape>
EDDYLINE_HD double valueAt(const FieldRef& field, Slot slot, int component = 0) {
  return field.isDouble() ? field.plane<Shape, double>(slot.block, component)[slot.offset]
                          : field.plane<Shape, float>(slot.block, component)[slot.offset];
}

/// The blocks of one pass, in the memory of a back end. Loading sets the masks.
struct PassView {
  static constexpr int masks = 4;

  TopologyView<3> topology;
  std::uint32_t* valid;
  /// Samples whose winning copy is in one of this rank's leaves, and in a block that this pass
  /// gives the results of. Over all ranks and passes, each sample is owned once.
  std::uint32_t* owned;
  std::uint32_t* gaps;
  std::uint32_t* hiddenCells; ///< Samples of which any copy has `hiddenCellState`.
  bool planar;
  MappingView mapping;
  const std::byte* tables; ///< Constants that stencils refer to by offset.
  Extent3 ownKeys;         ///< Of the blocks that this pass gives the results of.
  /// On a curved grid, if the operator needs them, in the type of input 0. Cells have their volumes
  /// as a fourth component. They are those of the first copy, whichever wins.
  FieldRef positions;
  /// Counts the owned samples whose neighbours' positions give no derivative.
  unsigned long long* degenerate;

  template <class T>
  EDDYLINE_HD const T* table(std::size_t offset) const {
    return reinterpret_cast<const T*>(tables + offset);
  }
};

/// One sweep over the blocks from `firstBlock` on.
struct StageArgs : PassView {
  static constexpr int maxOutputs = 18;

  FieldRef input;
  FieldRef loaded;              ///< The stage's `origin`.
  FieldRef outputs[maxOutputs]; ///< Those without data are not wanted.
  double fill;                  ///< The result of an invalid sample.
  int firstBlock;
  int blocks;
  const FieldRef* fields; ///< All of the program's. This list is on the host.
};

} // namespace eddyline
