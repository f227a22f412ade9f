// Interprets the bytecode for a few samples of a thread. The thread keeps its lanes of each
// register in shared memory, which no other thread reads, so there is no barrier.
#pragma once

#include "Operators/Calculator/Bytecode.h"
#include "Operators/Derivatives/GpuLanes.cuh"

namespace eddyline::formula {

/// The stencil's fields, in a form that can be a parameter of a kernel.
template <int Most>
struct Fields {
  FieldRef at[Most] = {};

  Fields(const PointwiseStencil& stencil, const FieldRef* ofProgram) {
    for (int i = 0; i < stencil.fieldCount; ++i)
      at[i] = ofProgram[stencil.fields[i]];
  }
};

template <int Parts, class F>
__device__ __forceinline__ void eachPart(F work) {
#pragma unroll
  for (int part = 0; part < Parts; ++part)
    work(part);
}

/// Calls `work(part, lane)`.
template <int Parts, int Lanes, class F>
__device__ __forceinline__ void eachLane(F work) {
  eachPart<Parts * Lanes>([&](int i) { work(i / Lanes, i % Lanes); });
}

/// A thread works on `Parts` loads' worth of lanes, which share the cost of decoding. Its part p of
/// register r is `registers[(r * Parts + p) * threads]`. For an instruction that moves values,
/// `move(instruction, parts)` stores the parts or fills them.
template <int Parts, class Real, int Lanes, class F>
__device__ __forceinline__ void interpret(const uint4* code, int length,
                                          device::Lanes<Real, Lanes>* registers, int threads,
                                          F move) {
  using Register = device::Lanes<Real, Lanes>;
  // An operand is the previous instruction's result, unless read() replaces it by a register.
  const auto read = [&](int source, Register(&into)[Parts]) {
    if (source < Instruction::previous)
      eachPart<Parts>([&](int part) { into[part] = registers[(source * Parts + part) * threads]; });
  };
  Register result[Parts] = {};
  uint4 ahead = __ldg(code);
  for (int i = 1; i <= length; ++i) {
    const auto next = bitCast<Instruction>(ahead);
    ahead = __ldg(code + smaller(i, length - 1));
    if (next.op > Op::store) {
      Register b[Parts];
      eachLane<Parts, Lanes>([&](int part, int lane) {
        b[part][lane] =
            next.in[1] == Instruction::previous ? result[part][lane] : next.constant<Real>();
      });
      read(next.in[1], b);
      withFunction<Real>(next.op, [&](auto function) {
        Register c[Parts]; // Only Op::where keeps this third operand.
        eachPart<Parts>([&](int part) { c[part] = result[part]; });
        read(next.in[2], c);
        read(next.in[0], result);
        eachLane<Parts, Lanes>([&](int part, int lane) {
          result[part][lane] = function(result[part][lane], b[part][lane], c[part][lane]);
        });
      });
    } else {
      if (next.op == Op::store)
        read(next.in[0], result);
      move(next, result);
    }
    if (next.out != Instruction::none)
      eachPart<Parts>(
          [&](int part) { registers[(next.out * Parts + part) * threads] = result[part]; });
  }
}

} // namespace eddyline::formula
