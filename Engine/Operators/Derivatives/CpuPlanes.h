// The last part of a stencil on the CPU: from planes of values to the fields of one block.
#pragma once

#include "Plan/StageArgs.h"
#include "Platform/Vectorised.h"

#include <algorithm>

namespace eddyline::host {

/// Copies a plane to one component of a block, with the fill value for invalid samples. The plane
/// may already be in that place.
template <class Shape, class Value>
void writePlane(const StageArgs& args, const FieldRef& out, int block, int component,
                const Value* values) {
  out.write<Shape, Value>(block, component, [&](auto* plane) {
    using T = std::remove_pointer_t<decltype(plane)>;
    if (static_cast<const void*>(plane) != values)
      std::copy_n(values, Shape::size, plane);
    const std::uint32_t* const words = MaskView<Shape>{args.valid}.of(block);
    if (MaskView<Shape>{args.valid}.isFull(block))
      return;
    for (int word = 0; word < Shape::maskWords; ++word)
      for (std::uint32_t invalid = ~words[word]; invalid != 0; invalid &= invalid - 1)
        plane[32 * word + lowestBit(invalid)] = static_cast<T>(args.fill);
  });
}

/// The Flow of each sample of a block.
template <class Real>
struct FlowPlanes {
  const Real* u[3];
  const Real* j[3][3];
  int normal;
  int size;
  double omegaFloor;
};

/// Writes the outputs of a VortexStencil.
template <class Real>
void writeQuantities(const StageArgs& args, int block, const FlowPlanes<Real>& flow);

} // namespace eddyline::host
