#include "Operators/Smooth/Fit.h"
#include "Run/ThisContext.h"

namespace eddyline {

/// An item is a sample.
template <class Shape, int Axis>
struct FitSweep {
  static constexpr int before = FitStencil::weightSums(Axis),
                       after = FitStencil::weightSums(Axis + 1);
  static constexpr int terms = Axis + 2; ///< Of a linear function: 1, x and so on.

  FitStencil stencil;
  StageArgs args;

  /// Where the sum of w times two of those terms is, with `a` not after `b`.
  EDDYLINE_HD static constexpr int pairOf(int a, int b) { return b * (b + 1) / 2 + a; }

  /// Calls `visit(weight, distance, slot)` along the axis, for all that has something to add.
  template <class F>
  EDDYLINE_HD void forEachTap(Slot centre, F visit) const {
    constexpr int edge = Shape::edge(Axis);
    const double* const weights = args.table<double>(stencil.weights) + stencil.radius;
    const int own = Shape::local(centre.offset, Axis);
    for (int by = -stencil.radius; by <= stencil.radius;) {
      Slot slot = moved<Shape>(args.topology, centre, Index3::along(Axis, by));
      for (const int end = smaller(by + edge - ((own + by) & (edge - 1)), stencil.radius + 1);
           by < end; ++by, slot.offset += Shape::stride(Axis))
        if (Axis == 0 ? MaskView<Shape>{args.valid}[slot] : slot.block != noBlock)
          visit(weights[by], by / 32.0, slot);
    }
  }

  EDDYLINE_HD double read(Slot slot, int sum) const {
    return args.input.as<Shape, double>()(slot, sum);
  }

  EDDYLINE_HD Values<double, after> sumWeights(Slot centre) const {
    Values<double, after> sums{};
    forEachTap(centre, [&](double weight, double distance, Slot slot) {
      Values<double, before> theirs;
      EDDYLINE_UNROLL
      for (int i = 0; i < before; ++i)
        sums[i] += theirs[i] = Axis == 0 ? weight : weight * read(slot, i);
      EDDYLINE_UNROLL
      for (int a = 0; a <= Axis; ++a)
        sums[before + a] += theirs[pairOf(0, a)] * distance;
      sums[after - 1] += theirs[0] * distance * distance;
    });
    return sums;
  }

  EDDYLINE_HD Values<double, terms> sumValues(Slot centre, int component) const {
    Values<double, terms> sums{};
    const int first = before + component * (Axis + 1);
    forEachTap(centre, [&](double weight, double distance, Slot slot) {
      const double value =
          weight * (Axis == 0 ? valueAt<Shape>(args.input, slot, component) : read(slot, first));
      sums[0] += value;
      EDDYLINE_UNROLL
      for (int a = 1; a <= Axis; ++a)
        sums[a] += weight * read(slot, first + a);
      sums[terms - 1] += value * distance;
    });
    return sums;
  }

  /// What the sums of values are multiplied by to give the fit's constant. Slopes are eliminated
  /// one by one, except for those that the valid samples leave open.
  EDDYLINE_HD static Values<double, terms> solve(const Values<double, after>& sums) {
    Values<double, after> left = sums;
    Values<Values<double, terms>, terms> mix{};
    EDDYLINE_UNROLL
    for (int a = 0; a < terms; ++a)
      mix[a][a] = 1;
    EDDYLINE_UNROLL
    for (int last = terms - 1; last > 0; --last) {
      const double pivot = left[pairOf(last, last)];
      EDDYLINE_UNROLL
      for (int b = 0; b < last; ++b) {
        const double share =
            pivot > 1e-12 * sums[pairOf(last, last)] ? left[pairOf(b, last)] / pivot : 0;
        EDDYLINE_UNROLL
        for (int a = 0; a < terms; ++a) {
          mix[b][a] -= share * mix[last][a];
          if (a <= b)
            left[pairOf(a, b)] -= share * left[pairOf(a, last)];
        }
      }
    }
    EDDYLINE_UNROLL
    for (int a = 0; a < terms; ++a)
      mix[0][a] /= left[0];
    return mix[0];
  }

  EDDYLINE_HD void operator()(std::int64_t item) const {
    const Slot centre = slotAt<Shape>(item, args.firstBlock);
    const Values<double, after> weights = sumWeights(centre);
    if constexpr (Axis + 1 < activeAxes<Shape>) {
      const FieldView<Shape, double> out = args.outputs[0].as<Shape, double>();
      EDDYLINE_UNROLL
      for (int i = 0; i < after; ++i)
        out(centre, i) = weights[i];
      for (int c = 0; c < args.loaded.components; ++c) {
        const Values<double, terms> values = sumValues(centre, c);
        EDDYLINE_UNROLL
        for (int a = 0; a < terms; ++a)
          out(centre, after + c * terms + a) = values[a];
      }
    } else {
      const Values<double, terms> factors = solve(weights);
      for (int c = 0; c < args.loaded.components; ++c) {
        const Values<double, terms> values = sumValues(centre, c);
        double fitted = 0;
        EDDYLINE_UNROLL
        for (int a = 0; a < terms; ++a)
          fitted += factors[a] * values[a];
        args.loaded.isDouble() ? writeSmoothed<Shape>(args, centre, c, fitted)
                               : writeSmoothed<Shape>(args, centre, c, static_cast<float>(fitted));
      }
    }
  }
};

template <class Context>
void sweep(const Context& context, const FitStencil& stencil, const StageArgs& args) {
  const auto run = [&](auto shape) {
    using Shape = decltype(shape);
    const std::int64_t samples = std::int64_t{args.blocks} * Shape::size;
    if (stencil.axis == 0)
      context.forEach(samples, FitSweep<Shape, 0>{stencil, args});
    else if (stencil.axis == 1)
      context.forEach(samples, FitSweep<Shape, 1>{stencil, args});
    else if constexpr (activeAxes<Shape> == 3)
      context.forEach(samples, FitSweep<Shape, 2>{stencil, args});
  };
  args.planar ? run(PlaneBlock{}) : run(VolumeBlock{});
}

template void sweep(const ThisContext&, const FitStencil&, const StageArgs&);

} // namespace eddyline
