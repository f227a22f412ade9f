#pragma once

#include "Grid/Morphology.h"
#include "Operators/FillGaps/Gaps.h"
#include "Operators/Smooth/Window.h"

namespace eddyline::gaps {

/// An item is a sample.
template <class Shape, class Real>
struct OutlierSweep {
  static constexpr int size = activeAxes<Shape> == 3 ? 26 : 8;
  /// The least noise, as a share of a sample's magnitude: a file's few digits may leave that much.
  static constexpr double roundingShare = 1e-4;

  OutlierStencil stencil;
  StageArgs args;

  /// Sorts the values, and returns the median of the `count` lowest.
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

  EDDYLINE_HD static Index3 wayTo(int neighbour) {
    return fullNeighbourWay<3>(neighbour + (activeAxes<Shape> == 3 ? 0 : 9) +
                               (neighbour >= size / 2 ? 1 : 0));
  }

  /// The first component of the sample that far from `centre`; null if it is invalid.
  EDDYLINE_HD const Real* validAt(Slot centre, Index3 way) const {
    const Slot slot = moved<Shape>(args.topology, centre, way);
    return MaskView<Shape>{args.valid}[slot] ? &args.input.as<Shape, Real>()(slot) : nullptr;
  }

  struct Neighbourhood {
    Slot centre;
    const Real* near[size];
    int count;
  };

  /// How much a component changes from one sample to the next, told without the centre: the
  /// neighbours' median along each of the first `axes`, summed. It is infinite if they do not tell.
  EDDYLINE_HD Real changeIn(const Neighbourhood& around, int c, int axes) const {
    Real sum = 0;
    for (int axis = 0; axis < axes; ++axis) {
      Real changes[size];
      int known = 0;
      bool matters = false;
      EDDYLINE_UNROLL
      for (int i = 0; i < size; ++i) {
        const Index3 way = wayTo(i);
        const int outward = way[axis] < 0 ? -1 : 1;
        Real total = 0, sides = 0;
        for (int side = outward; around.near[i] != nullptr; side = -side) {
          const Index3 to = way + Index3::along(axis, side);
          if (const Real* const other = to == Index3{} ? nullptr : validAt(around.centre, to)) {
            total += std::abs(other[c * Shape::size] - around.near[i][c * Shape::size]);
            sides += 1;
          }
          // Looking outward alone keeps one bad neighbour out of the others' changes. Beside a
          // wall, where profiles are steepest, that would be too low.
          if (side != outward || (way[axis] != 0 && sides > 0 && around.count == size))
            break;
        }
        changes[i] = sides > 0 ? total / sides : static_cast<Real>(INFINITY);
        known += sides > 0 ? 1 : 0;
        matters = matters || (around.near[i] != nullptr && way[axis] != 0);
      }
      sum += known > 0 ? medianOf(changes, known) : matters ? static_cast<Real>(INFINITY) : 0;
    }
    return sum;
  }

  /// The sum of the squared residuals. Fewer `axes` give a quicker upper bound of that sum.
  EDDYLINE_HD double squaredResidualOf(const Neighbourhood& around, int axes) const {
    const Real* const own = &args.input.as<Shape, Real>()(around.centre);
    const bool isAutomatic = stencil.noise < 0;
    double squaredLength = 0, squares = 0;
    for (int c = 0; c < args.input.components; ++c)
      squaredLength += double{own[c * Shape::size]} * own[c * Shape::size];
    const double noise = isAutomatic ? roundingShare * std::sqrt(squaredLength) : stencil.noise;

    for (int c = 0; c < args.input.components; ++c) {
      Real values[size], median = 0, spread = 0;
      EDDYLINE_UNROLL
      for (int i = 0; i < size; ++i)
        values[i] = around.near[i] != nullptr ? around.near[i][c * Shape::size]
                                              : static_cast<Real>(INFINITY);
      for (bool isFirst = true;; isFirst = false) { // One network serves both medians.
        spread = medianOf(values, around.count);
        if (!isFirst)
          break;
        median = spread;
        EDDYLINE_UNROLL
        for (int i = 0; i < size; ++i)
          values[i] = std::abs(values[i] - median);
      }
      // Neighbours that lie to one side are off by up to the change, in any linear field.
      const double change = changeIn(around, c, axes);
      const double apart =
          std::abs(double{own[c * Shape::size]} - median) - (around.count < size ? change : 0);
      const double residual = apart > 0 ? apart / (spread + noise + (isAutomatic ? change : 0)) : 0;
      squares += residual * residual;
    }
    return squares;
  }

  EDDYLINE_HD bool isOutlier(Slot centre) const {
    Neighbourhood around{centre, {}, 0};
    EDDYLINE_UNROLL
    for (int i = 0; i < size; ++i) {
      around.near[i] = validAt(centre, wayTo(i));
      around.count += around.near[i] != nullptr ? 1 : 0;
    }
    const int last = stencil.noise < 0 || around.count < size ? activeAxes<Shape> : 0;
    bool isSuspect = around.count >= 3; // With fewer valid neighbours, no sample is an outlier.
    for (int axes = 0; axes <= last && isSuspect; ++axes)
      isSuspect = squaredResidualOf(around, axes) > stencil.threshold * stencil.threshold;
    return isSuspect;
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
