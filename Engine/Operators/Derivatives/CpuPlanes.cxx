#include "Operators/Derivatives/CpuPlanes.h"

#include "Operators/Derivatives/Quantities.h"

namespace eddyline::host {
namespace {

/// Writes `formula` for each sample of a block. Returns whether its first component is all finite.
template <int Components, class Real, class Value, class F>
bool evaluate(const FlowPlanes<Real>& planes, Value* out, F formula) {
  int others = 0;
  vectorised([&] {
    const FlowPlanes<Real> f = planes;
    // Rounding to whole plane blocks tells the compiler that no remainder needs a loop of its own.
    const int size = f.size & -PlaneBlock::size;
    int sum = 0;
#pragma GCC ivdep
    for (int s = 0; s < size; ++s) {
      const auto at = [&](const Real* const* v) {
        return Vector<Real>{{v[0][s], v[1][s], v[2][s]}};
      };
      const auto result = formula(
          Flow<Real>{at(f.u), {{at(f.j[0]), at(f.j[1]), at(f.j[2])}}, f.normal, f.omegaFloor});
      EDDYLINE_UNROLL
      for (int c = 0; c < Components; ++c)
        out[c * size + s] = result[c];
      sum |= isFinite(result[0]) ? 0 : 1;
    }
    others = sum;
  });
  return others == 0;
}

/// SIMD code takes both sides of a branch, so Q's way around an overflow is left to a second sweep.
template <class Quantity, class Real, class Value>
void evaluate(const FlowPlanes<Real>& planes, Value* out) {
  if constexpr (std::is_same_v<Quantity, quantity::QCriterion>)
    if (evaluate<1>(planes, out, [](const Flow<Real>& f) { return Quantity::quick(f); }))
      return;
  evaluate<QuantityResult<Quantity, Real>::components>(
      planes, out, [](const Flow<Real>& f) { return Quantity::of(f); });
}

} // namespace

template <class Real>
void writeQuantities(const StageArgs& args, int block, const FlowPlanes<Real>& flow) {
  Quantities::forEach([&](auto quantity, int number) {
    using Result = QuantityResult<decltype(quantity), Real>;
    using Value = typename Result::Value;
    const FieldRef& out = args.outputs[number];
    if (out.data == nullptr)
      return;
    alignas(64) Value wider[Result::components * VolumeBlock::size];
    const bool inPlace = out.isDouble() == std::is_same_v<Value, double>;
    Value* const values = !inPlace      ? wider
                          : args.planar ? out.plane<PlaneBlock, Value>(block, 0)
                                        : out.plane<VolumeBlock, Value>(block, 0);
    evaluate<decltype(quantity)>(flow, values);
    for (int c = 0; c < Result::components; ++c)
      (args.planar ? writePlane<PlaneBlock, Value>
                   : writePlane<VolumeBlock, Value>)(args, out, block, c, values + c * flow.size);
  });
}

template void writeQuantities(const StageArgs&, int, const FlowPlanes<float>&);
template void writeQuantities(const StageArgs&, int, const FlowPlanes<double>&);

} // namespace eddyline::host
