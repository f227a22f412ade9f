// A thread block for each block. A thread keeps its lanes of each register in shared memory, which
// no other thread reads, so there is no barrier.
#include "Operators/Calculator/Bytecode.h"
#include "Operators/Derivatives/GpuSweep.cuh"

namespace eddyline::formula {
namespace {

using namespace device;

/// As a parameter of the kernel.
struct Fields {
  FieldRef at[PointwiseStencil::maxFields];
};

/// As the derivative sweeps compute them, bit for bit.
template <class Shape, class Real, class Form, class Register>
__device__ __forceinline__ void loadSlopes(const PointwiseStencil& stencil, const StageArgs& args,
                                           Slot slot, Register* registers) {
  constexpr int lanes = lanesOf<Real>, threads = threadsOf<Shape, Real>;
  const BlockDerivatives<Shape, Real> block(args, stencil.derivatives, slot.block, Form::known());
  const StarValidity<Shape> validity{block.valid(), block.star};
  const int x = slot.offset % Shape::edge(0);
  const int radius = Form::isGeneral ? stencil.derivatives.rule.radius() : Form::radius;
  std::uint32_t edges = validity.edgesOfRow(slot.offset - x, radius) >> x & ((1U << lanes) - 1);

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
  for (; edges != 0; edges &= edges - 1)
    for (int k = 0, lane = lowestBit(edges); k < stencil.slopeCount; ++k) {
      const Vector<Real> gradient =
          toWorld<Form>(block, block.atEdge(validity, slot.offset + lane,
                                            Values<int, 1>{{stencil.slopes[k]}}, 1)[0]);
#pragma unroll
      for (int d = 0; d < 3; ++d)
        registers[(3 * k + d) * threads][lane] = gradient[d];
    }
}

template <class Shape, class Real, class Form>
__global__ void __launch_bounds__(threadsOf<Shape, Real>,
                                  (Form::isGeneral ? 768 : 1280) / threadsOf<Shape, Real>)
    pointwiseKernel(const __grid_constant__ PointwiseStencil stencil,
                    const __grid_constant__ StageArgs args, const __grid_constant__ Fields fields) {
  constexpr int lanes = lanesOf<Real>, threads = threadsOf<Shape, Real>;
  using Register = Lanes<Real, lanes>;
  extern __shared__ uint4 memory[];
  Register* const registers = reinterpret_cast<Register*>(memory) + threadIdx.x;
  const Slot slot{args.firstBlock + static_cast<int>(blockIdx.x),
                  static_cast<int>(threadIdx.x) * lanes};
  prefetchAhead<Shape, Real, Form>(args);
  const std::uint32_t valid = MaskView<Shape>{args.valid}.bits(slot, lanes);
  if (stencil.slopeCount > 0)
    loadSlopes<Shape, Real, Form>(stencil, args, slot, registers);

  Register result{};
  const auto* const code = args.table<uint4>(stencil.code);
  for (int i = 0; i < stencil.length; ++i) {
    const auto next = bitCast<Instruction>(__ldg(code + i));
    const auto operand = [&](int source) {
      Register value = result;
      if (source < Instruction::previous)
        value = registers[source * threads];
#pragma unroll
      for (int lane = 0; lane < lanes && source == Instruction::immediate; ++lane)
        value[lane] = next.constant<Real>();
      return value;
    };
    if (next.op > Op::store) {
      const Register a = operand(next.in[0]), b = operand(next.in[1]);
      withFunction<Real>(next.op, [&](auto function) {
        const Register c = operand(next.in[2]); // Only one function keeps this load.
#pragma unroll
        for (int lane = 0; lane < lanes; ++lane)
          result[lane] = function(a[lane], b[lane], c[lane]);
      });
    } else if (const FieldRef& field = fields.at[next.field]; next.op == Op::load) {
      result = loadLanes<lanes>(field.plane<Shape, Real>(slot.block, next.place.component) +
                                slot.offset);
    } else if (next.op == Op::store) {
      const Register value = operand(next.in[0]);
      storeLanes<Shape, lanes>(field, slot, next.place.component, valid, args.fill,
                               [&](int lane) { return value[lane]; });
    } else {
#pragma unroll
      for (int lane = 0; lane < lanes; ++lane)
        result[lane] =
            lookUp<Shape, Real>(args, field, next.op, next.place, {slot.block, slot.offset + lane});
    }
    if (next.out != Instruction::none)
      registers[next.out * threads] = result;
  }
}

} // namespace

void sweep(const DeviceContext& context, const PointwiseStencil& stencil, const StageArgs& args) {
  Fields fields{};
  for (int i = 0; i < stencil.fieldCount; ++i)
    fields.at[i] = args.fields[stencil.fields[i]];
  withTypes(args.planar, args.input.isDouble(), [&](auto shape, auto real) {
    using Shape = decltype(shape);
    using Real = decltype(real);
    auto kernel = pointwiseKernel<Shape, Real, General>;
    const DerivativeStencil& grid = stencil.derivatives;
    if constexpr (std::is_same_v<Real, float>)
      if (stencil.slopeCount == 0 || (grid.upright && !grid.stretched && grid.rule.radius() == 1))
        kernel = pointwiseKernel<Shape, Real, Form<1>>;
    kernel<<<args.blocks, threadsOf<Shape, Real>, stencil.registers * Shape::size * sizeof(Real),
             context.stream()>>>(stencil, args, fields);
  });
  checkLaunch();
}

} // namespace eddyline::formula
