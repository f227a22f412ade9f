// Finds the rectilinear lattice on which the rows of a table or the points of a cloud lie.
#pragma once

#include "Index/Index.h"
#include "Platform/Tensor.h"

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace eddyline {

struct RowLattice {
  /// They rise, and a flat axis has one. Where the rows are evenly spaced to 1% of a spacing, they
  /// are exactly even, and include lines that no row has.
  std::array<std::vector<double>, 3> coordinates;

  /// The nearest point of the lattice.
  Index3 indexOf(const Vector<double>& position) const;
  /// Whether a position is as near to a point of the lattice as its own rows may be.
  bool holds(const Vector<double>& position) const;
};

/// Throws, and names a row, unless the rows lie on one rectilinear lattice. Several may be at one
/// place. `noun` is "row" or "point". Threads call `positionOf` side by side.
RowLattice findRowLattice(std::int64_t rows,
                          const std::function<Vector<double>(std::int64_t)>& positionOf,
                          const char* noun, int threads);

/// Such as "row 3, at (0.5, 1, 0)".
std::string nameRow(const char* noun, std::int64_t row, const Vector<double>& position);

/// The index of the nearest among the rising coordinates `x`.
int nearestCoordinate(const std::vector<double>& x, double value);

} // namespace eddyline
