// Formulas on blocks, with a thread block for each block.
#include "Operators/Calculator/GpuInterpreter.cuh"
#include "Operators/Derivatives/GpuSweep.cuh"

namespace eddyline::formula {
namespace {

using namespace device;

using AllFields = Fields<PointwiseStencil::maxFields>;
constexpr int parts = 2; ///< As interpret() takes them.

/// Puts the stencil's slopes into registers, bit for bit as the derivative sweeps compute them.
template <class Shape, class Real, class Form, class Register>
__device__ __forceinline__ void loadSlopes(const PointwiseStencil& stencil, const StageArgs& args,
                                           Slot slot, Register* registers) {
  constexpr int lanes = lanesOf<Real>, threads = threadsOf<Shape, Real>;
  const BlockDerivatives<Shape, Real> block(args, stencil.derivatives, slot.block, Form::known());
  const StarValidity<Shape> validity{block.valid(), block.star};
  const int x = slot.offset % Shape::edge(0);
  const int radius = Form::isGeneral ? stencil.derivatives.rule.radius() : Form::radius;
  std::uint32_t edges = validity.edgesOfRow(slot.offset - x, radius) >> x & ((1U << lanes) - 1);

#pragma unroll(Form::isGeneral ? 1 : 3)
  for (int k = 0; k < stencil.slopeCount; ++k) {
    const auto alongGrid = central<Form>(block, slot.offset, stencil.slopes[k], 1);
    Register gradient[3];
#pragma unroll
    for (int i = 0; i < 3 * lanes; ++i)
      gradient[i % 3][i / 3] = toWorld<Form>(block, alongGrid[i / 3])[i % 3];
#pragma unroll
    for (int d = 0; d < 3; ++d)
      registers[(3 * k + d) * threads] = gradient[d];
  }
  if (edges == 0)
    return;
  const ThinRow thin =
      validity.thinOfRow(*block.lattice, slot.offset - x, 1).inWorld(*block.lattice);
  for (; edges != 0; edges &= edges - 1)
    for (int k = 0, lane = lowestBit(edges); k < stencil.slopeCount; ++k) {
      const Vector<Real> gradient =
          toWorld<Form>(block, block.atEdge(validity, slot.offset + lane,
                                            Values<int, 1>{{stencil.slopes[k]}}, 1)[0]);
#pragma unroll
      for (int d = 0; d < 3; ++d)
        registers[(3 * k + d) * threads][lane] =
            (thin.along[d] >> (x + lane) & 1) != 0 ? NAN : gradient[d];
    }
}

/// Interprets the bytecode. With slopes, the registers leave room for ten thread blocks or fewer.
template <class Shape, class Real, class Form, bool WithSlopes>
__global__ void __launch_bounds__(threadsOf<Shape, Real> / parts,
                                  (WithSlopes ? 640 : 1024) * parts / threadsOf<Shape, Real>)
    pointwiseKernel(const __grid_constant__ PointwiseStencil stencil,
                    const __grid_constant__ StageArgs args,
                    const __grid_constant__ AllFields fields) {
  constexpr int lanes = lanesOf<Real>, threads = threadsOf<Shape, Real> / parts;
  using Register = Lanes<Real, lanes>;
  extern __shared__ uint4 memory[];
  Register* const registers = reinterpret_cast<Register*>(memory) + threadIdx.x;
  const auto slotOf = [&](int part) {
    return Slot{args.firstBlock + static_cast<int>(blockIdx.x),
                static_cast<int>(threadIdx.x + part * threads) * lanes};
  };
  prefetchAhead<Shape, Real, Form>(args);
  std::uint32_t valid[parts];
  eachPart<parts>(
      [&](int part) { valid[part] = MaskView<Shape>{args.valid}.bits(slotOf(part), lanes); });
#pragma unroll 1
  for (int part = 0; part < parts && WithSlopes; ++part)
    loadSlopes<Shape, Real, Form>(stencil, args, slotOf(part), registers + part * threads);

  const auto move = [&](const Instruction& next, Register(&values)[parts]) {
    if (const FieldRef& field = fields.at[next.field]; next.op == Op::load) {
      const Real* const plane = field.plane<Shape, Real>(slotOf(0).block, next.place.component);
      eachPart<parts>(
          [&](int part) { values[part] = loadLanes<lanes>(plane + slotOf(part).offset); });
    } else if (next.op == Op::store) {
      eachPart<parts>([&](int part) {
        storeLanes<Shape, lanes>(field, slotOf(part), next.place.component, valid[part], args.fill,
                                 [&](int lane) { return values[part][lane]; });
      });
    } else {
      eachLane<parts, lanes>([&](int part, int lane) {
        values[part][lane] = lookUp<Shape, Real>(args, field, next.op, next.place,
                                                 {slotOf(part).block, slotOf(part).offset + lane});
      });
    }
  };
  interpret<parts>(args.table<uint4>(stencil.code), stencil.length, registers, threads, move);
}

} // namespace

void sweep(const DeviceContext& context, const PointwiseStencil& stencil, const StageArgs& args) {
  const AllFields fields(stencil, args.fields);
  withTypes(args.planar, args.input.isDouble(), [&](auto shape, auto real) {
    using Shape = decltype(shape);
    using Real = decltype(real);
    auto kernel = pointwiseKernel<Shape, Real, General, true>;
    const DerivativeStencil& grid = stencil.derivatives;
    if constexpr (std::is_same_v<Real, float>)
      if (grid.upright && !grid.stretched && grid.rule.radius() == 1)
        kernel = pointwiseKernel<Shape, Real, Form<1>, true>;
    if (stencil.slopeCount == 0)
      kernel = pointwiseKernel<Shape, Real, Form<1>, false>;
    kernel<<<args.blocks, threadsOf<Shape, Real> / parts,
             stencil.registers * Shape::size * sizeof(Real), context.stream()>>>(stencil, args,
                                                                                 fields);
  });
  checkLaunch();
}

} // namespace eddyline::formula
