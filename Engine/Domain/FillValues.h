// The numbers with which files mark missing data. Each sample is judged alone, so the verdict does
// not depend on how the samples are split.
#pragma once

#include "Platform/Real.h"

namespace eddyline::missing {

/// From this magnitude on, a value may be a mark even if it is none of the known ones.
inline constexpr double hugeValue = 1e20;
inline constexpr int smallestMark = 999; ///< The smallest magnitude of any mark.

/// Each component is in a group. A group from 0 on is the number of the component's vector.
enum Group : int { alwaysData = -2, scalar = -1 };

/// Whether a value is a mark if a whole vector has it. A scalar may really have such a value.
template <class Real>
EDDYLINE_HD bool marksVectors(Real value) {
  return static_cast<bool>((std::abs(value) >= Real(hugeValue)) | (value == -999) |
                           (value == -9999) | (std::abs(value + Real(214748.36)) < Real(0.01)));
}

/// True only of finite values that are no mark of any kind. The test is branch-free, to vectorise.
template <class Real>
EDDYLINE_HD bool isOrdinary(Real value) {
  return static_cast<bool>((value > Real(-2147483647.0)) & !marksVectors(value));
}

/// Whether a value is a NetCDF or Surfer default or a float extreme, also as text files round it.
EDDYLINE_HD_OUTLINE bool marksAnything(double value) {
  // NetCDF's default for integers, and what packing with a scale of 1e-4 makes of that.
  if (value == -2147483647.0 || std::abs(value + 214748.3647) < 1e-9)
    return true;
  if (std::abs(value) < 9e36)
    return false;
  // A wider tolerance would take true values of that size, of which a large field has many.
  const auto is = [&](double mark) { return std::abs(std::abs(value) / mark - 1) < 1e-14; };
  return is(9.96921e36F) || is(9.96921e36) || is(9.96920997e36) ||                   // NetCDF
         is(1.70141e38F) || is(1.70141e38) || is(1.70141001e38) ||                   // Surfer
         is(3.40282347e38F) || is(3.40282347e38) || is(3.4028235e38) ||              // float
         is(3.402823e38F) || is(3.402823e38) || is(3.40282e38F) || is(3.40282e38) || // rounded
         std::abs(value) >= 1.79769e308;
}

/// Whether a sample is marked as missing, given `value(c)` as a double and `groupOf(c)`. One 0
/// among three components does not count against a mark, since planar vectors are padded with 0.
EDDYLINE_EITHER_SIDE
template <class Value, class GroupOf>
EDDYLINE_HD bool isMarked(int components, Value value, GroupOf groupOf) {
  for (int c = 0; c < components; ++c) {
    const double mark = value(c);
    const int group = groupOf(c);
    if (group == alwaysData || isOrdinary(mark))
      continue;
    int size = 0, same = 0, zeros = 0;
    for (int other = 0; other < components && group != scalar && marksVectors(mark); ++other)
      if (groupOf(other) == group) {
        const double theirs = value(other);
        ++size;
        same += theirs == mark ? 1 : 0;
        zeros += theirs == 0 ? 1 : 0;
      }
    if ((size > 0 && same == size) || (size == 3 && same == 2 && zeros == 1) || marksAnything(mark))
      return true;
  }
  return false;
}

} // namespace eddyline::missing
