// Weighted means along one axis, and what all smoothing stencils share.
#pragma once

#include "Plan/DenseArgs.h"
#include "Platform/Real.h"

namespace eddyline {

struct SmoothingStencil {
  enum Output { smoothed, residual };
};

/// One axis of a weighted mean. Between axes, a field holds the mean of each component so far, and
/// then the sum of the weights that went into it.
struct LineStencil : SmoothingStencil {
  /// The number of zeros on each side of the weights, which let a sweep take whole blocks.
  static constexpr int margin = 32;

  int axis;
  int radius;
  std::size_t weights; ///< Where the program's tables have the centre's weight.
  bool first, last;
};

/// The axes of one weighted mean so far. The last is the one to sweep.
struct LineChain {
  LineStencil stencils[3];
  int count;
};

struct WindowStencil : SmoothingStencil {
  Index3 radius;
  bool median;
  std::size_t weights; ///< Table offset of the window's weights, axis 0 fastest. A median has none.
};

void sweep(const HostContext& context, const LineStencil& stencil, const StageArgs& args);
void sweep(const HostContext& context, const WindowStencil& stencil, const StageArgs& args);
void sweep(const DeviceContext& context, const LineStencil& stencil, const StageArgs& args);
void sweep(const DeviceContext& context, const WindowStencil& stencil, const StageArgs& args);
/// A Stage::denseSweep for a chain that begins with the program's input.
bool sweep(const DeviceContext& context, const LineChain& chain, const DenseArgs& args);

template <class Shape, class Real>
EDDYLINE_HD void writeSmoothed(const StageArgs& args, Slot slot, int component, Real value) {
  const bool valid = MaskView<Shape>{args.valid}[slot];
  const auto write = [&](int output, Real result) {
    args.outputs[output].write<Shape, Real>(slot.block, component, [&](auto* plane) {
      using T = std::remove_pointer_t<decltype(plane)>;
      plane[slot.offset] = valid ? static_cast<T>(result) : static_cast<T>(args.fill);
    });
  };
  value += Real{0}; // Settles the sign of a zero, which zero weights may or may not have changed.
  write(SmoothingStencil::smoothed, value);
  if (args.outputs[SmoothingStencil::residual].data != nullptr)
    write(SmoothingStencil::residual,
          args.loaded.plane<Shape, Real>(slot.block, component)[slot.offset] - value);
}

/// Smooths one of a block's lines along `Axis`. Terms are added in the order of the axis, and are
/// exact zeros beyond the radius, so where blocks end does not matter. The terms are differences
/// from the centre, so a constant stays exactly constant, and a large offset costs no accuracy.
template <class BlockType, class Real, int Axis>
struct SmoothedLine {
  using Shape = BlockType;
  static constexpr int axis = Axis;
  static constexpr int edge = Shape::edge(Axis);
  static constexpr int stride = Shape::stride(Axis);
  static constexpr int lines = Shape::size / edge;
  struct alignas(Axis == 0 ? 16 : sizeof(Real)) Line : Values<Real, edge> {};

  const LineStencil& stencil;
  const StageArgs& args;
  int block;
  int start;

  EDDYLINE_HD static SmoothedLine at(const LineStencil& stencil, const StageArgs& args, int block,
                                     int number) {
    return {stencil, args, block, number / stride * stride * edge + number % stride};
  }

  /// Smooths the line. `sourceAt(n)` is the block n along the axis, or noBlock if it adds nothing.
  template <class F>
  EDDYLINE_HD void run(F sourceAt) const {
    const Line ownWeights = weightsOf(block);
    for (int c = 0; c < args.loaded.components; ++c) {
      Line centre = halvesOf(block, c, ownWeights);
      Line weights;
      bool vacant = false;
      EDDYLINE_UNROLL
      for (int i = 0; i < edge; ++i)
        vacant = vacant || ownWeights[i] == 0;
      // The next axis also reads the means at invalid samples, which have no value of their own to
      // take differences from. So a first iteration finds a rough mean, and a second uses that.
      for (bool final = stencil.last || !vacant;; final = true) {
        const Line means = halfMeans(c, centre, weights, sourceAt);
        EDDYLINE_UNROLL
        for (int i = 0; i < edge; ++i)
          centre[i] = final ? 2 * means[i] : ownWeights[i] == 0 ? means[i] : centre[i];
        if (final)
          break;
      }
      write(c, centre, weights);
    }
  }

  EDDYLINE_HD void write(int component, const Line& means, const Line& weights) const {
    if (stencil.last) {
      EDDYLINE_UNROLL
      for (int i = 0; i < edge; ++i)
        writeSmoothed<Shape>(args, {block, start + i * stride}, component, means[i]);
      return;
    }
    store(args.outputs[0].plane<Shape, Real>(block, component), means);
    if (component == 0)
      store(args.outputs[0].plane<Shape, Real>(block, args.loaded.components), weights);
  }

  EDDYLINE_HD Line load(const Real* plane) const {
    Line values;
    if constexpr (Axis == 0)
      values = *reinterpret_cast<const Line*>(plane + start);
    EDDYLINE_UNROLL
    for (int i = 0; i < (Axis == 0 ? 0 : edge); ++i)
      values[i] = plane[start + i * stride];
    return values;
  }

  EDDYLINE_HD void store(Real* plane, const Line& values) const {
    if constexpr (Axis == 0)
      *reinterpret_cast<Line*>(plane + start) = values;
    EDDYLINE_UNROLL
    for (int i = 0; i < (Axis == 0 ? 0 : edge); ++i)
      plane[start + i * stride] = values[i];
  }

  EDDYLINE_HD Line weightsOf(int source) const {
    return stencil.first ? validityOf(source)
                         : load(args.input.plane<Shape, Real>(source, args.loaded.components));
  }

  EDDYLINE_HD Line validityOf(int source) const {
    const MaskView<Shape> mask{args.valid};
    const std::uint32_t row = Axis == 0 ? mask.bits({source, start}, edge) : 0;
    Line weights;
    EDDYLINE_UNROLL
    for (int i = 0; i < edge; ++i)
      weights[i] = (Axis == 0 ? (row >> i & 1) != 0 : mask[{source, start + i * stride}]) ? 1 : 0;
    return weights;
  }

  /// Loads a line's values, halved so that no difference overflows. Those of weight 0 become 0.
  EDDYLINE_HD Line halvesOf(int source, int component, const Line& weights) const {
    Line values = load(args.input.plane<Shape, Real>(source, component));
    EDDYLINE_UNROLL
    for (int i = 0; i < edge; ++i)
      values[i] = weights[i] == 0 ? 0 : values[i] / 2;
    return values;
  }

  /// Whether all weights are 0, as in most lines of sparse data. On a GPU this is always false,
  /// since skipping a line gains nothing there.
  EDDYLINE_HD static bool isEmpty([[maybe_unused]] const Line& weights) {
#ifdef __CUDA_ARCH__
    return false;
#else
    return std::all_of(weights.at, weights.at + edge, [](Real weight) { return weight == 0; });
#endif
  }

  template <class F>
  EDDYLINE_HD Line halfMeans(int component, const Line& centre, Line& weights, F sourceAt) const {
    Line sums{};
    weights = {};
    const int reach = ceilDiv(stencil.radius, edge);
    for (int away = -reach; away <= reach; ++away) {
      const int source = sourceAt(away);
      if (source == noBlock)
        continue;
      const Line theirs = weightsOf(source);
      if (isEmpty(theirs))
        continue;
      const Line values = halvesOf(source, component, theirs);
      const Real* const kernel = args.table<Real>(stencil.weights) - away * edge;
      EDDYLINE_UNROLL
      for (int j = 0; j < edge; ++j) {
        EDDYLINE_SIMD
        for (int i = 0; i < edge; ++i) {
          const Real weight = kernel[i - j] * theirs[j]; // The kernel is symmetric.
          weights[i] += weight;
          sums[i] = multiplyAdd(weight, values[j] - centre[i], sums[i]);
        }
      }
    }
    EDDYLINE_UNROLL
    for (int i = 0; i < edge; ++i)
      sums[i] = weights[i] == 0 ? 0 : centre[i] + sums[i] / weights[i];
    return sums;
  }
};

/// Calls `visit(line)` with a null pointer to the SmoothedLine for the stage.
template <class F>
void withLine(const LineStencil& stencil, const StageArgs& args, F visit) {
  withTypes(args.planar, args.input.isDouble(), [&](auto shape, auto real) {
    using Shape = decltype(shape);
    using Real = decltype(real);
    if (stencil.axis == 0)
      visit(static_cast<SmoothedLine<Shape, Real, 0>*>(nullptr));
    else if (stencil.axis == 1)
      visit(static_cast<SmoothedLine<Shape, Real, 1>*>(nullptr));
    else if constexpr (activeAxes<Shape> == 3)
      visit(static_cast<SmoothedLine<Shape, Real, 2>*>(nullptr));
  });
}

} // namespace eddyline
