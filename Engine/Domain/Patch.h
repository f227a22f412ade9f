// A box of samples in the caller's own arrays.
#pragma once

#include "Index/FlatIndex.h"

#include <cstddef>
#include <limits>
#include <vector>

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

inline int bytesOf(ScalarType type) {
  return withScalar(type, [](auto value) { return static_cast<int>(sizeof value); });
}

/// Whether every value of the type is also a float.
inline bool fitsFloat(ScalarType type) {
  return type == ScalarType::float32 || bytesOf(type) <= 2;
}

/// An array of tuples whose components lie side by side.
struct ArrayRef {
  const std::byte* data = nullptr;
  ScalarType type = ScalarType::float32;
  int components = 1;
  /// The address of the object that owns it; 0 if its values must not be remembered.
  std::uintptr_t identity = 0;
  /// Changes whenever the values may have, and differs from that of any earlier array.
  std::uint64_t version = 0;
  int part = 0; ///< Tells apart components of one array that lie in separate memory.

  std::int64_t tupleBytes() const { return std::int64_t{bytesOf(type)} * components; }
};

/// Bits of a sample's state. An invalid sample is a wall if it is hidden or masked, and else a gap.
/// Where patches overlap, the copy with the lowest state wins: unflagged before duplicate, and then
/// valid before gap before wall.
enum State : std::uint8_t { invalidState = 1, wallState = 2, duplicateState = 4, absentState = 15 };

/// Whether a copy is unflagged, and has the bit `unusable`.
EDDYLINE_HD bool isUnflaggedAnd(State unusable, int state) {
  return (state & (unusable | duplicateState)) == unusable;
}

/// Picks the samples whose value is in a range. Several components count by their magnitude.
struct Selector {
  std::vector<ArrayRef> arrays; ///< The components of all these, one after another; or none.
  double low = 1;
  double high = std::numeric_limits<double>::max();
};

struct Patch {
  Extent3 extent;       ///< The samples that it contributes.
  FlatIndex<3> index{}; ///< Their tuple numbers. Stride 0 is 1.
  Index3 origin{};      ///< Where tuple 0 lies, in or outside the extent.

  std::vector<ArrayRef> values; ///< The components of all these, one after another.
  Selector mask;                ///< Samples that it does not pick are walls.
  Selector gaps;                ///< Samples that it picks are gaps.
  ArrayRef flags; ///< A byte a sample, of which these bits count. By default it is a State.
  std::uint8_t gapFlag = invalidState;
  std::uint8_t hiddenFlag = wallState;
  std::uint8_t duplicateFlag = duplicateState;

  /// The number of the caller's leaf; -1 for a halo or a periodic image, which get no results.
  int leaf = -1;

  bool hasStates() const {
    return flags.data != nullptr || !mask.arrays.empty() || !gaps.arrays.empty();
  }

  int components() const {
    int sum = 0;
    for (const ArrayRef& array : values)
      sum += array.components;
    return sum;
  }

  void shift(Index3 by) {
    extent = extent.shift(by);
    index = index.shift(by);
    origin = origin + by;
  }
};

} // namespace eddyline
