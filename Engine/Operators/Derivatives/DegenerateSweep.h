#pragma once

#include "Grid/Morphology.h"
#include "Operators/Derivatives/Degenerate.h"
#include "Operators/Derivatives/Derivatives.h"

namespace eddyline {

/// Runs a ThinStencil. Each item is one word of the mask: 32 samples.
template <class Shape>
struct ThinSweep {
  ThinStencil stencil;
  StageArgs args;

  EDDYLINE_HD void operator()(std::int64_t item) const {
    const Slot first = slotAt<Shape>(32 * item, args.firstBlock);
    const MaskView<Shape> valid{args.valid};
    if (*valid.word(first) == 0 || valid.isFull(first.block))
      return;
    const StarValidity<Shape> validity{valid, BlockStar<Shape>::around(args.topology, first.block)};
    const MappedLattice& lattice = args.mapping.latticeOf(args.topology.keys[first.block]);
    ThinRow slopes{}; // The word's samples that lack a first derivative.
    std::uint32_t found = 0;
    for (int start = 0; start < 32; start += Shape::edge(0)) {
      const ThinRow thin = validity.thinOfRow(lattice, first.offset + start, 1);
      EDDYLINE_UNROLL
      for (int axis = 0; axis < 3; ++axis)
        slopes.along[axis] |= thin.along[axis] << start;
      if (stencil.degree == 2)
        found |= validity.thinOfRow(lattice, first.offset + start, 2).any() << start;
    }
    if ((found |= slopes.any()) == 0)
      return;
    if (!stencil.onlyCounts)
      takeBack(first, slopes.inWorld(lattice), found);
    args.markDegenerate<Shape>(first, found);
  }

  /// Fills the outputs that are lost, among the 32 samples from `first`.
  EDDYLINE_HD void takeBack(Slot first, ThinRow unknown, std::uint32_t found) const {
    for (int output = 0; output < StageArgs::maxOutputs; ++output) {
      const FieldRef& field = args.outputs[output];
      for (int c = 0; c < field.components; ++c) {
        const std::uint32_t lost = stencil.lost(output, c, unknown, found);
        field.write<Shape, double>(first.block, c, [&](auto* plane) {
          const auto fill = static_cast<std::remove_pointer_t<decltype(plane)>>(args.fill);
          for (std::uint32_t bits = lost; bits != 0; bits &= bits - 1)
            plane[first.offset + lowestBit(bits)] = fill;
        });
      }
    }
  }
};

/// Runs a MaskStencil. Each item is one word of the mask: 32 samples.
template <class Shape>
struct MaskSweep {
  MaskStencil stencil;
  StageArgs args;

  EDDYLINE_HD void operator()(std::int64_t item) const {
    const Slot first = slotAt<Shape>(32 * item, args.firstBlock);
    const Index3 key = args.topology.keys[first.block];
    const std::uint32_t valid = *MaskView<Shape>{args.valid}.word(first);
    std::uint32_t kept = valid;
    if (stencil.dropsPoles)
      kept &= bitsIn<Shape>(args.mapping.latticeOf(key).regular, key, first.offset);
    for (int c = 0; c < args.input.components && stencil.dropsNonFinite && kept != 0; ++c)
      withValuesAt<Shape, 32>(args.input, first, c, [&](const auto& values) {
        int others = 0; // A loop that vectorises settles the usual case, in which all are finite.
        for (int bit = 0; bit < 32; ++bit)
          others |= isFinite(values[bit]) ? 0 : 1;
        if (others == 0)
          return;
        EDDYLINE_UNROLL
        for (int bit = 0; bit < 32; ++bit)
          kept &= isFinite(values[bit]) ? ~0U : ~(1U << bit);
      });
    *MaskView<Shape>{static_cast<std::uint32_t*>(args.outputs[0].data)}.word(first) = kept;
    if (stencil.marksDegenerate && kept != valid)
      args.markDegenerate<Shape>(first, valid & ~kept);
  }
};

template <template <class> class Sweep, class Context, class Stencil>
void sweepWords(const Context& context, const Stencil& stencil, const StageArgs& args) {
  const std::int64_t blocks = args.blocks;
  args.planar ? context.forEach(blocks * PlaneBlock::maskWords, Sweep<PlaneBlock>{stencil, args})
              : context.forEach(blocks * VolumeBlock::maskWords, Sweep<VolumeBlock>{stencil, args});
}

template <class Context>
void sweep(const Context& context, const ThinStencil& stencil, const StageArgs& args) {
  sweepWords<ThinSweep>(context, stencil, args);
}

template <class Context>
void sweep(const Context& context, const MaskStencil& stencil, const StageArgs& args) {
  sweepWords<MaskSweep>(context, stencil, args);
}

} // namespace eddyline
