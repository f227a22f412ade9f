#include "Front/Product.h"

namespace eddyline {

Product productOf(Product::Role role, const FieldSpec& spec, std::vector<double> values) {
  const auto tuples = static_cast<std::int64_t>(values.size()) / spec.components;
  const auto kept = std::make_shared<std::vector<double>>(std::move(values));
  kept->reserve(1); // A result is known by its address, also if it is empty.
  auto* const bytes = reinterpret_cast<std::byte*>(kept->data());
  return {role, {spec, tuples, bytes, {kept, bytes}}};
}

std::vector<Product> productsOf(const Surface& surface) {
  std::vector<Product> products{{Product::points, surface.pointArrays[0]},
                                {Product::triangles, surface.triangles.corners},
                                {Product::triangleOffsets, surface.triangles.offsets},
                                {Product::lines, surface.lines.corners},
                                {Product::lineOffsets, surface.lines.offsets}};
  bool hasScalars = false;
  for (auto array = surface.pointArrays.begin() + 1; array != surface.pointArrays.end(); ++array) {
    const FieldSpec& spec = array->spec;
    const Attribute active = spec.name == "Normals"                            ? activeNormals
                             : spec.name == "Velocity" && spec.components == 3 ? activeVectors
                             : spec.components == 1 && !std::exchange(hasScalars, true)
                                 ? activeScalars
                                 : noAttribute;
    products.push_back({Product::pointData, *array, bitOf(active)});
  }
  for (const ResultArray& array : surface.cellArrays)
    products.push_back({Product::cellData, array,
                        bitOf(array.spec.name == "Normals"          ? activeNormals
                              : &array == surface.cellArrays.data() ? activeVectors
                                                                    : noAttribute)});
  return products;
}

std::vector<Product> productsOf(const ResultGrid& grid) {
  std::vector<Product> products;
  for (int axis = 0; axis < 3 && grid.kind == ResultGrid::rectilinear; ++axis)
    products.push_back(
        productOf(static_cast<Product::Role>(Product::xCoordinates + axis),
                  {{1, ScalarType::float64},
                   grid.axisNames[axis].empty() ? text("XYZ"[axis]) : grid.axisNames[axis]},
                  grid.place.coordinates[axis]));
  if (grid.kind == ResultGrid::curvilinear) {
    std::vector<double> points;
    for (const Vector<double>& point : grid.points)
      points.insert(points.end(), point.at, point.at + 3);
    products.push_back(
        productOf(Product::points, {{3, ScalarType::float64}, "Points"}, std::move(points)));
  }
  for (const ResultArray& array : grid.arrays)
    products.push_back(
        {Product::pointData, array,
         bitOf(array.spec.name == grid.activeScalars ? activeScalars : noAttribute)});
  if (grid.place.isOnGlobe)
    products.push_back(
        productOf(Product::fieldData, {{1, ScalarType::float64}, globeArrayName}, {1}));
  return products;
}

} // namespace eddyline
