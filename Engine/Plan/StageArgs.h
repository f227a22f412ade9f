// What a kernel gets to see, on either back end.
#pragma once

#include "Domain/GridInput.h"
#include "Domain/Unstructured/GraphView.h"
#include "Grid/Atomic.h"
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

/// The number of axes along which a block has neighbours.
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

/// One value of a field of floats or doubles, as a double.
template <class Shape>
EDDYLINE_HD double valueAt(const FieldRef& field, Slot slot, int component = 0) {
  return field.isDouble() ? field.plane<Shape, double>(slot.block, component)[slot.offset]
                          : field.plane<Shape, float>(slot.block, component)[slot.offset];
}

/// Calls `visit(values)` with `N` values from a slot on, in their own type and from wide loads.
template <class Shape, int N, class F>
EDDYLINE_HD void withValuesAt(const FieldRef& field, Slot first, int component, F visit) {
  const auto load = [&](auto zero) {
    using Real = decltype(zero);
    const void* const from = field.plane<Shape, Real>(first.block, component) + first.offset;
    Values<Real, N> values;
#ifdef __CUDA_ARCH__
#pragma unroll
    for (int i = 0; i < sizeof values / sizeof(uint4); ++i) {
      const uint4 part = static_cast<const uint4*>(from)[i];
      memcpy(reinterpret_cast<char*>(&values) + i * sizeof part, &part, sizeof part);
    }
#else
    memcpy(&values, from, sizeof values);
#endif
    visit(values);
  };
  field.isDouble() ? load(double{}) : load(float{});
}

/// Counts the owned samples that are valid, but lack a derivative or a velocity that was asked for.
struct DegenerateCounts {
  unsigned long long all = 0;
  unsigned long long folded = 0; ///< The samples at which a curved grid folds or has no volume.
};

/// The blocks of one pass, in the memory of a back end. Loading sets the masks.
struct PassView {
  static constexpr int masks = 5;

  TopologyView<3> topology;
  std::uint32_t* valid;
  /// Samples whose winning copy is in one of this rank's leaves, and in a block that this pass
  /// gives the results of. Over all ranks and passes, each sample is owned once.
  std::uint32_t* owned;
  std::uint32_t* gaps;
  std::uint32_t* hiddenCells; ///< Samples of which any copy has `hiddenCellState`.
  /// The valid samples that are not borrowed, and that no sweep has found degenerate. A sink gets
  /// this mask as `valid`.
  std::uint32_t* sound;
  bool planar;
  MappingView mapping;
  const std::byte* tables; ///< Constants that stencils refer to by offset.
  Extent3 ownKeys;         ///< The keys of the blocks that this pass gives the results of.
  /// The positions of a curved grid, if the operator needs them, in the type of input 0. Cells have
  /// their volumes as a fourth component. A sample has its first copy's position, whichever wins.
  FieldRef positions;
  DegenerateCounts* degenerate;
  /// For a sink, if the samples are the points of a mesh or of nested levels: the cells of which no
  /// finer level takes the place, by their lowest corners. They share their volumes out to their
  /// points.
  std::uint32_t* cells = nullptr;
  GraphView graph = {}; ///< With GridInput::graph, whose `positions` are doubles with a volume.

  /// Takes the `bits` of a slot's word out of `sound`, and counts the owned ones as degenerate.
  /// Returns how many were new: a sample counts once, however many sweeps find it.
  template <class Shape>
  EDDYLINE_HD unsigned long long markDegenerate(Slot slot, std::uint32_t bits) const {
    const unsigned long long added =
        countBits(atomic::clearBits(MaskView<Shape>{sound}.word(slot), bits) & bits &
                  *MaskView<Shape>{owned}.word(slot));
    if (added > 0)
      atomic::add(&degenerate->all, added);
    return added;
  }

  template <class T>
  EDDYLINE_HD const T* table(std::size_t offset) const {
    return reinterpret_cast<const T*>(tables + offset);
  }
};

/// One sweep over the blocks from `firstBlock` on.
struct StageArgs : PassView {
  static constexpr int maxOutputs = 19;

  FieldRef input;
  FieldRef loaded;              ///< The field that the chain of stages began with: Stage::origin.
  FieldRef outputs[maxOutputs]; ///< An output without data is not wanted.
  double fill;                  ///< The result of an invalid sample.
  int firstBlock;
  int blocks;
  const FieldRef* fields; ///< All fields of the program. This list is on the host.
  /// The valid samples of input 0, if the stage has a mask of its own too.
  std::uint32_t* validInput;
};

} // namespace eddyline
