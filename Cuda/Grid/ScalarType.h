// The types of values, as chosen at run time.
#pragma once

#include "Index/Portable.h"

namespace eddyline {

enum class ScalarType : std::uint8_t {
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  float32,
  float64
};

/// Returns `visit(T{})` for the C++ type `T` that `type` names.
EDDYLINE_EITHER_SIDE
template <class F>
EDDYLINE_HD auto withScalar(ScalarType type, F visit) {
  // clang-format off
  switch (type) {
  case ScalarType::float32: return visit(float{});
  case ScalarType::float64: return visit(double{});
  case ScalarType::int8:    return visit(std::int8_t{});
  case ScalarType::uint8:   return visit(std::uint8_t{});
  case ScalarType::int16:   return visit(std::int16_t{});
  case ScalarType::uint16:  return visit(std::uint16_t{});
  case ScalarType::int32:   return visit(std::int32_t{});
  case ScalarType::uint32:  return visit(std::uint32_t{});
  case ScalarType::int64:   return visit(std::int64_t{});
  default:                  return visit(std::uint64_t{});
  }
  // clang-format on
}

EDDYLINE_HD int bytesOf(ScalarType type) {
  const int number = static_cast<int>(type);
  return type < ScalarType::float32 ? 1 << number / 2 : 4 << number % 2;
}

/// Whether every value of the type is also a float.
inline bool fitsFloat(ScalarType type) {
  return type == ScalarType::float32 || bytesOf(type) <= 2;
}

} // namespace eddyline
