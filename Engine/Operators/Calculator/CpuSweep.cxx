// Each instruction is one loop over the samples of a block, whose registers stay in the cache.
#include "Operators/Calculator/Bytecode.h"
#include "Operators/Derivatives/CpuPlanes.h"

namespace eddyline::formula {
namespace {

template <class Real>
void compute(Op op, int size, Real* out, const Real* const* in) {
  vectorised([&] {
    const Real *const a = in[0], *const b = in[1], *const c = in[2];
    const int count = size & -PlaneBlock::size; // So the compiler knows that there is no remainder.
    withFunction<Real>(op, [&](auto function) {
#pragma GCC ivdep
      for (int s = 0; s < count; ++s)
        out[s] = function(a[s], b[s], c[s]);
    });
  });
}

template <class Shape, class Real>
void interpret(const PointwiseStencil& stencil, const StageArgs& args, int block) {
  constexpr int registers = registersFor(sizeof(Real));
  alignas(64) Real planes[registers + 2][Shape::size];
  Real *const passing = planes[registers], *const constants = planes[registers + 1];
  const Real* held[registers] = {}; // Each register's values. A load points into its field.
  for (int i = 0; i < 3 * stencil.slopeCount; ++i) {
    held[i] = planes[i];
    if (i % 3 == 0)
      gradientOnHost(stencil.derivatives, args, block, stencil.slopes[i / 3], planes[i]);
  }

  const Real* last = nullptr;
  const auto* const code = args.table<Instruction>(stencil.code);
  for (const Instruction* next = code; next != code + stencil.length; ++next) {
    const Real* in[3] = {};
    for (int i = 0; i < 3; ++i) {
      const int source = next->in[i];
      in[i] = source < registers                ? held[source]
              : source == Instruction::previous ? last
                                                : constants;
      if (source == Instruction::immediate)
        vectorised([&] { std::fill_n(constants, Shape::size, next->constant<Real>()); });
    }
    const FieldRef& field = args.fields[stencil.fields[next->field]];
    Real* const out = next->out < registers ? planes[next->out] : passing;
    last = out;
    if (next->op == Op::load) {
      last = field.plane<Shape, Real>(block, next->place.component);
      if (field.data == args.input.data)
        prefetch(last + field.components * Shape::size, Shape::size);
    } else if (next->op == Op::store) {
      host::writePlane<Shape>(args, field, block, next->place.component, in[0]);
    } else if (next->op < Op::store) {
      for (int s = 0; s < Shape::size; ++s)
        out[s] = lookUp<Shape, Real>(args, field, next->op, next->place, {block, s});
    } else {
      compute(next->op, Shape::size, out, in);
    }
    if (next->out < registers)
      held[next->out] = last;
  }
}

} // namespace

void sweep(const HostContext&, const PointwiseStencil& stencil, const StageArgs& args) {
  withTypes(args.planar, args.input.isDouble(), [&](auto shape, auto real) {
    for (int block = args.firstBlock; block < args.firstBlock + args.blocks; ++block)
      interpret<decltype(shape), decltype(real)>(stencil, args, block);
  });
}

} // namespace eddyline::formula
