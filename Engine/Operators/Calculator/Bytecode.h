// Pointwise work as instructions on registers, each of which holds one number for every sample of a
// block. Both back ends interpret them a block at a time, so no compiler is needed at run time.
#pragma once

#include "Operators/Derivatives/Derivatives.h"

namespace eddyline::formula {

// clang-format off
enum class Op : std::uint8_t {
  load, shifted, position, store,                    // These move values,
  constant, slope,                                   // these are terms but never instructions,
  copy, negate, abs, sqrt, add, subtract, multiply, divide, min, max, less, lessEqual, equal, where,
  power, exp, log, log10, sin, cos, tan, asin, acos, atan, atan2, tanh // and these are library calls.
};
// clang-format on

struct alignas(16) Instruction {
  /// Operands that are no register: the previous instruction's result, the constant, and nothing.
  /// Only the second operand can be the constant.
  enum Operand : std::uint8_t { previous = 253, immediate, none };

  struct Place {
    std::int32_t component; ///< The field's component, or the axis of a position.
    std::int8_t shift[3];
  };

  Op op;
  std::uint8_t out, in[3];
  std::uint8_t field; ///< An index into PointwiseStencil::fields.
  union {
    double inDouble;
    float inFloat;
    Place place;
  };

  template <class Real>
  EDDYLINE_HD Real constant() const {
    if constexpr (sizeof(Real) == 4)
      return inFloat;
    else
      return inDouble;
  }
};

/// The number of registers that a GPU's shared memory has room for. Further values wait in a field.
constexpr int registersFor(std::size_t realBytes) {
  return static_cast<int>(96 / realBytes);
}

struct PointwiseStencil {
  static constexpr int maxFields = 96;
  static constexpr int maxSlopes = registersFor(4) / 4;

  std::size_t code; ///< Where the program's tables have the instructions.
  int length, registers;
  int fieldCount, fields[maxFields]; ///< The program's numbers of the fields in use.
  /// The components of input 0 to differentiate. The gradient of slopes[k] starts in register 3k.
  int slopeCount, slopes[maxSlopes];
  DerivativeStencil derivatives;
};

void sweep(const HostContext& context, const PointwiseStencil& stencil, const StageArgs& args);
void sweep(const DeviceContext& context, const PointwiseStencil& stencil, const StageArgs& args);
/// A Stage::denseSweep for a flat Cartesian grid, and code without Op::shifted.
bool sweep(const DeviceContext& context, const PointwiseStencil& stencil, const DenseArgs& args);

template <class Real>
EDDYLINE_HD_OUTLINE Real callLibrary(Op op, Real a, Real b) {
  // clang-format off
  switch (op) {
  case Op::power: return std::pow(a, b);
  case Op::exp:   return std::exp(a);
  case Op::log:   return std::log(a);
  case Op::log10: return std::log10(a);
  case Op::sin:   return std::sin(a);
  case Op::cos:   return std::cos(a);
  case Op::tan:   return std::tan(a);
  case Op::asin:  return std::asin(a);
  case Op::acos:  return std::acos(a);
  case Op::atan:  return std::atan(a);
  case Op::atan2: return std::atan2(a, b);
  default:        return std::tanh(a);
  }
  // clang-format on
}

/// Calls `visit(function)` with the function of three operands that an arithmetic `op` computes. As
/// in NumPy, min and max keep a NaN.
EDDYLINE_EITHER_SIDE
template <class R, class F>
EDDYLINE_HD void withFunction(Op op, F visit) {
  // clang-format off
  switch (op) {
  case Op::copy:      return visit([](R, R b, R) { return b; });
  case Op::negate:    return visit([](R a, R, R) { return -a; });
  case Op::abs:       return visit([](R a, R, R) { return std::abs(a); });
  case Op::sqrt:      return visit([](R a, R, R) { return std::sqrt(a); });
  case Op::add:       return visit([](R a, R b, R) { return a + b; });
  case Op::subtract:  return visit([](R a, R b, R) { return a - b; });
  case Op::multiply:  return visit([](R a, R b, R) { return a * b; });
  case Op::divide:    return visit([](R a, R b, R) { return a / b; });
  case Op::min:       return visit([](R a, R b, R) { return a < b || std::isnan(a) ? a : b; });
  case Op::max:       return visit([](R a, R b, R) { return a > b || std::isnan(a) ? a : b; });
  case Op::less:      return visit([](R a, R b, R) { return a < b ? R{1} : R{0}; });
  case Op::lessEqual: return visit([](R a, R b, R) { return a <= b ? R{1} : R{0}; });
  case Op::equal:     return visit([](R a, R b, R) { return a == b ? R{1} : R{0}; });
  case Op::where:     return visit([](R a, R b, R c) { return a != 0 ? b : c; });
  default:            return visit([op](R a, R b, R) { return callLibrary(op, a, b); });
  }
  // clang-format on
}

/// The result of Op::shifted or Op::position for one sample.
template <class Shape, class Real>
EDDYLINE_HD_OUTLINE Real lookUp(const PassView& pass, const FieldRef& field, Op op,
                                Instruction::Place place, Slot slot) {
  if (op == Op::position && pass.positions.data != nullptr)
    return pass.positions.plane<Shape, Real>(slot.block, place.component)[slot.offset];
  if (op == Op::position) {
    const Index3 key = pass.topology.keys[slot.block];
    return static_cast<Real>(pass.mapping.position(
        pass.mapping.latticeOf(key), Shape::sampleAt(key, slot.offset))[place.component]);
  }
  const Slot there =
      moved<Shape>(pass.topology, slot, {{place.shift[0], place.shift[1], place.shift[2]}});
  return MaskView<Shape>{pass.valid}[there]
             ? field.plane<Shape, Real>(there.block, place.component)[there.offset]
             : static_cast<Real>(NAN);
}

} // namespace eddyline::formula
