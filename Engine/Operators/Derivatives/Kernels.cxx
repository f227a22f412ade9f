#include "Operators/Derivatives/DegenerateSweep.h"
#include "Operators/Derivatives/GammaSweep.h"
#include "Operators/Derivatives/Velocity.h"
#include "Run/ThisContext.h"

namespace eddyline {

/// Runs a QuotientStencil on one sample. A density that is no finite number above 0 gives NaN.
template <class Shape, class Real>
struct QuotientSweep {
  FieldRef momentum, density, velocity;
  MaskView<Shape> valid;
  int firstBlock;

  EDDYLINE_HD void operator()(std::int64_t item) const {
    const Slot slot = slotAt<Shape>(item, firstBlock);
    const auto divisor = static_cast<Real>(valid[slot] ? valueAt<Shape>(density, slot) : 0);
    const bool isDensity =
        divisor > 0 && isFinite(divisor) &&
        (missing::isOrdinary(divisor) || !missing::marksAnything(static_cast<double>(divisor)));
    for (int c = 0; c < momentum.components; ++c)
      velocity.as<Shape, Real>()(slot, c) =
          isDensity ? momentum.as<Shape, Real>()(slot, c) / divisor : static_cast<Real>(NAN);
  }
};

template <class Context>
void sweep(const Context& context, const QuotientStencil& stencil, const StageArgs& args) {
  withTypes(args.planar, args.input.isDouble(), [&](auto shape, auto real) {
    using Shape = decltype(shape);
    context.forEach(std::int64_t{args.blocks} * Shape::size,
                    QuotientSweep<Shape, decltype(real)>{args.input,
                                                         args.fields[stencil.divisor],
                                                         args.outputs[0],
                                                         {args.valid},
                                                         args.firstBlock});
  });
}

template void sweep(const ThisContext&, const GammaStencil&, const StageArgs&);
template void sweep(const ThisContext&, const MaskStencil&, const StageArgs&);
template void sweep(const ThisContext&, const QuotientStencil&, const StageArgs&);
template void sweep(const ThisContext&, const ThinStencil&, const StageArgs&);

} // namespace eddyline
