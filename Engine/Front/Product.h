#pragma once

#include "Front/Properties.h"
#include "Run/ResultGrid.h"

namespace eddyline {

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
  enum Kind { numbers, ids, bits, texts };

  Role role;
  ResultArray array;
  int attributes = 0; ///< A bit for each of VTK's active attributes that it is.
  Kind kind = numbers;

  static int bitOf(Attribute attribute) { return attribute == noAttribute ? 0 : 1 << attribute; }
};

/// A copy of some numbers, on the host.
Product productOf(Product::Role role, const FieldSpec& spec, std::vector<double> values);

/// Its geometry, unless it is an image, and then its arrays.
std::vector<Product> productsOf(const ResultGrid& grid);

} // namespace eddyline
