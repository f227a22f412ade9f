// What the names of a table's columns say: which hold the positions, and in which units.
#pragma once

#include <optional>
#include <string>

namespace eddyline {

/// A text without any of `letters` at its ends.
std::string trimmed(std::string words, const char* letters);

/// A name such as "X mm", "# x", "u [m/s]" or "y-coordinate", taken apart and in lower case.
struct ColumnName {
  std::string stem;
  std::string unit; ///< Empty if the name gives none.

  explicit ColumnName(std::string name);

  /// The axis whose positions a column of this name holds.
  std::optional<int> axis() const;
  /// The unit of length in a unit of speed; empty if the unit is of something else.
  std::string lengthOfSpeed() const;
};

/// How many of the unit of length `to` make one `from`; nothing if that is not known.
std::optional<double> lengthRatio(const std::string& from, const std::string& to);

} // namespace eddyline
