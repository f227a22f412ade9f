#pragma once

#include "Grid/Morphology.h"
#include "Operators/FillGaps/Gaps.h"
#include "Operators/Smooth/Window.h"

namespace eddyline::gaps {

/// An item is a sample.
template <class Shape, class Real>
struct OutlierSweep {
  static constexpr int size = activeAxes<Shape> == 3 ? 26 : 8;

  OutlierStencil stencil;
  StageArgs args;

  /// Of the `count` lowest. It sorts them.
  EDDYLINE_HD static Real medianOf(Real (&values)[size], int count) {
    sortSmall<size>(values, std::make_integer_sequence<int, sortingNetwork<size>.count>{});
    Real low = 0, high = 0;
    EDDYLINE_UNROLL
    for (int i = 0; i <= size / 2; ++i) {
      low = i == (count - 1) / 2 ? values[i] : low;
      high = i == count / 2 ? values[i] : high;
    }
    return meanOf(low, high);
  }

  EDDYLINE_HD bool isOutlier(Slot centre) const {
    const FieldView<Shape, Real> field = args.input.as<Shape, Real>();
    const Real* near[size];
    int count = 0;
    EDDYLINE_UNROLL
    for (int i = 0; i < size; ++i) {
      const int skipped = (activeAxes<Shape> == 3 ? 0 : 9) + (i >= size / 2 ? 1 : 0);
      const Slot slot = moved<Shape>(args.topology, centre, fullNeighbourWay<3>(i + skipped));
      near[i] = MaskView<Shape>{args.valid}[slot] ? &field(slot) : nullptr;
      count += near[i] != nullptr ? 1 : 0;
    }

    double squares = 0;
    for (int c = 0; c < args.input.components && count >= 3; ++c) {
      Real values[size], median = 0, spread = 0;
      EDDYLINE_UNROLL
      for (int i = 0; i < size; ++i)
        values[i] = near[i] != nullptr ? near[i][c * Shape::size] : static_cast<Real>(INFINITY);
      for (bool isFirst = true;; isFirst = false) { // One network serves both medians.
        spread = medianOf(values, count);
        if (!isFirst)
          break;
        median = spread;
        EDDYLINE_UNROLL
        for (int i = 0; i < size; ++i)
          values[i] = std::abs(values[i] - median);
      }
      const double apart = double{field(centre, c)} - median;
      const double residual = apart == 0 ? 0 : apart / (spread + stencil.noise);
      squares += residual * residual;
    }
    return squares > stencil.threshold * stencil.threshold;
  }

  EDDYLINE_HD void operator()(std::int64_t item) const {
    const Slot centre = slotAt<Shape>(item, args.firstBlock);
    args.outputs[0].plane<Shape, std::uint8_t>(centre.block, 0)[centre.offset] =
        MaskView<Shape>{args.valid}[centre] && isOutlier(centre) ? 1 : 0;
  }
};

template <class Context>
void sweep(const Context& context, const OutlierStencil& stencil, const StageArgs& args) {
  withTypes(args.planar, args.input.isDouble(), [&](auto shape, auto real) {
    using Shape = decltype(shape);
    context.forEach(std::int64_t{args.blocks} * Shape::size,
                    OutlierSweep<Shape, decltype(real)>{stencil, args});
  });
}

template <class Context>
Buffer<std::uint32_t> makeGapsOf(const Context& context, const FieldRef& outliers, PassView& pass) {
  const PassView loaded = pass;
  const int each = pass.planar ? PlaneBlock::maskWords : VolumeBlock::maskWords;
  const std::int64_t words = std::int64_t{pass.topology.blocks} * each;
  const Extent3 tested =
      pass.ownKeys.refine(pass.planar ? PlaneBlock::edges() : VolumeBlock::edges()).grow(1);
  Buffer<std::uint32_t> memory = context.template allocate<std::uint32_t>(2 * words);
  std::uint32_t* const valid = pass.valid = memory.data();
  std::uint32_t* const gaps = pass.gaps = valid + words;
  const auto* const marks = static_cast<const std::uint64_t*>(outliers.data);
  context.forEach(words, [=] EDDYLINE_LAMBDA(std::int64_t i) {
    const Index3 key = loaded.topology.keys[i / each];
    const int offset = static_cast<int>(i % each) * 32;
    const std::uint32_t known = loaded.planar ? bitsIn<PlaneBlock>(tested, key, offset)
                                              : bitsIn<VolumeBlock>(tested, key, offset);
    std::uint32_t marked = 0;
    for (int part = 0; part < 4; ++part) // The product gathers the low bits of eight bytes.
      marked |= static_cast<std::uint32_t>(marks[4 * i + part] * 0x0102040810204080 >> 56)
                << 8 * part;
    valid[i] = loaded.valid[i] & ~marked & known;
    gaps[i] = loaded.gaps[i] | (marked & known);
  });
  return memory;
}

} // namespace eddyline::gaps
