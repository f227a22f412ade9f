#pragma once

#include "Front/Properties.h"
#include "Run/Mesh/Extraction.h"
#include "Run/ResultGrid.h"

namespace eddyline {

/// A grid that has a field array of this name is on a globe.
inline constexpr const char* globeArrayName = "Longitude Latitude";

/// One of VTK's notes on an array, such as its units. Only VTK knows the type of the values.
struct InformationKey {
  std::string location, name; ///< Such as "vtkDataArray" and "UNITS_LABEL".
  std::vector<std::string> values;

  /// The reader drops a file's cached ranges, as VTK does. They would be wrong for a piece.
  bool cachesRange() const { return name == "L2_NORM_RANGE" || name == "L2_NORM_FINITE_RANGE"; }
};

/// An array of an output that is not the input with more arrays.
struct Product {
  enum Role {
    pointData,
    cellData,
    fieldData,
    points,
    triangles,
    triangleOffsets,
    lines,
    lineOffsets,
    xCoordinates,
    yCoordinates,
    zCoordinates,
    column
  };
  /// What VTK has other classes for. Bits have a byte each, and each text ends with a zero byte.
  /// Texts take tuples x components bytes, of which those behind the last zero are padding.
  enum Kind { numbers, ids, bits, texts };

  Role role;
  ResultArray array;
  int attributes = 0; ///< A bit for each of VTK's active attributes that the array is.
  Kind kind = numbers;
  std::vector<InformationKey> keys = {};

  /// Whether ParaView asks for the array's ranges, or for bounds from it.
  bool hasRanges() const { return (role <= points || role == column) && kind <= ids; }
};

/// A copy of some numbers, on the host.
Product productOf(Product::Role role, const FieldSpec& spec, std::vector<double> values);

/// A surface's points, cells and arrays.
std::vector<Product> productsOf(const Surface& surface);

/// A grid's geometry, unless it is an image, then its arrays, and last whether it is on a globe.
std::vector<Product> productsOf(const ResultGrid& grid);

} // namespace eddyline
