// Stencils that are written for one sample at a time, in double, and once for both back ends.
#pragma once

#include "Plan/Program.h"

namespace eddyline {

/// One sample of a sweep.
struct Sample {
  const StageArgs& args;
  const MappedLattice& lattice;
  Slot slot;

  EDDYLINE_HD bool isIn(std::uint32_t* mask) const {
    return args.planar ? MaskView<PlaneBlock>{mask}[slot] : MaskView<VolumeBlock>{mask}[slot];
  }
  EDDYLINE_HD bool isValid() const { return isIn(args.valid); }
  /// Whether the sample has a position and values, some of which may be missing.
  EDDYLINE_HD bool isValidOrGap() const { return isIn(args.validInput) || isIn(args.gaps); }

  __attribute__((always_inline)) EDDYLINE_HD Index3 index() const {
    const Index3 key = args.topology.keys[slot.block];
    return args.planar ? PlaneBlock::sampleAt(key, slot.offset)
                       : VolumeBlock::sampleAt(key, slot.offset);
  }

  /// The sample that lies at most a block's edge away, along an axis that has neighbours.
  EDDYLINE_HD Sample beside(int axis, int steps) const {
    return {args, lattice,
            args.planar ? stepped<PlaneBlock>(axis, steps) : stepped<VolumeBlock>(axis, steps)};
  }

  /// The position on any kind of grid, of a sample that has a block.
  EDDYLINE_HD Vector<double> position() const {
    return args.positions.data != nullptr ? readVector(args.positions)
                                          : args.mapping.position(lattice, index());
  }

  EDDYLINE_HD double read(const FieldRef& field, int component) const {
    return args.planar ? valueAt<PlaneBlock>(field, slot, component)
                       : valueAt<VolumeBlock>(field, slot, component);
  }
  EDDYLINE_HD Vector<double> readVector(const FieldRef& field, int first = 0) const {
    return {{read(field, first), read(field, first + 1), read(field, first + 2)}};
  }

  /// Writes the fill value in place of NaN, and nothing if the output or its component is not
  /// wanted.
  EDDYLINE_HD void write(int output, int component, double value) const {
    const FieldRef& field = args.outputs[output];
    const auto put = [&](auto* plane) {
      plane[slot.offset] =
          static_cast<std::remove_pointer_t<decltype(plane)>>(value == value ? value : args.fill);
    };
    if (component < field.components)
      args.planar ? field.write<PlaneBlock, double>(slot.block, component, put)
                  : field.write<VolumeBlock, double>(slot.block, component, put);
  }
  template <class Real, int Count>
  EDDYLINE_HD void write(int output, int first, const Values<Real, Count>& values) const {
    for (int c = 0; c < Count; ++c)
      write(output, first + c, values[c]);
  }
  EDDYLINE_HD void markDegenerate() const {
    args.planar ? args.markDegenerate<PlaneBlock>(slot, bitOf(slot))
                : args.markDegenerate<VolumeBlock>(slot, bitOf(slot));
  }
  EDDYLINE_HD void fillAllOutputs() const {
    for (int output = 0; output < StageArgs::maxOutputs; ++output)
      for (int c = 0; c < args.outputs[output].components; ++c)
        write(output, c, args.fill);
  }

private:
  template <class Shape>
  EDDYLINE_HD Slot stepped(int axis, int steps) const {
    const int from = Shape::local(slot.offset)[axis], to = from + steps;
    const int within = to & (Shape::edge(axis) - 1);
    return {to == within ? slot.block : args.topology.neighbour(slot.block, axis, to > 0 ? 1 : 0),
            slot.offset + (within - from) * Shape::stride(axis)};
  }
};

/// The fields that a stencil reads besides its input. A field that it lacks has no data.
using OtherFields = Values<FieldRef, 2>;

/// A `Body` writes the outputs of a sample, as `body(sample, others)`, or returns false to have
/// them all filled.
template <class Body>
struct SampleStencil {
  Body body;
  int others[2]; ///< The numbers of the OtherFields, or -1.
};

template <class Context, class Body>
void sweep(const Context& context, const SampleStencil<Body>& stencil, const StageArgs& args);

/// Adds a stage that reads `reach` samples away, along each axis that has neighbours.
template <class Body>
void addSampleSweep(Program& program, const Body& body, int reach, Operand input,
                    std::array<int, 2> others, std::vector<int> outputs) {
  program
      .addSweep(SampleStencil<Body>{body, {others[0], others[1]}},
                program.grid.toGrid(Index3::filled(reach)), input, std::move(outputs))
      .alsoReads = {others[0] < 0 ? input.field : others[0],
                    others[1] < 0 ? input.field : others[1]};
}

} // namespace eddyline
