#include "Front/WrappedGlobe.h"

#include "Domain/Curved/Points.h"
#include "Domain/Globe.h"
#include "Grid/Threads.h"

namespace eddyline {
namespace {

/// Replaces each tuple of an array of three floats or doubles by `change(number, tuple)`.
template <class F>
void changeVectors(ResultArray& array, F change) {
  const auto changeAll = [&](auto* values) {
    for (std::int64_t i = 0; i < array.tuples; ++i, values += 3)
      std::copy_n(change(i, Vector<double>{{values[0], values[1], values[2]}}).at, 3, values);
  };
  array.spec.type == ScalarType::float64 ? changeAll(reinterpret_cast<double*>(array.data))
                                         : changeAll(reinterpret_cast<float*>(array.data));
  array.extremes = {};
}

} // namespace

WrappedGlobe::WrappedGlobe(const Host& host, std::vector<Leaf>& leaves, CoordinateSystem& system)
    : system_(system) {
  const auto isInDegrees = [](const Leaf& leaf) {
    return leaf.isOnGlobe && !leaf.positions.empty();
  };
  if (!system.isSphere() ||
      !host.ranks.combine(std::all_of(leaves.begin(), leaves.end(), isInDegrees),
                          std::logical_and<>{}))
    return;
  system.checkRadius();
  for (Leaf& leaf : leaves)
    bounds_ = bounds_.enclose(wrap(leaf, host.node.threads));
  bounds_ = host.ranks.combine(bounds_, [](const Box& a, const Box& b) { return a.enclose(b); });
  for (const double y : {std::min(bounds_.lo[1], 0.0), std::max(bounds_.hi[1], 0.0)})
    if (!isLatitude(y))
      fail("Coordinates is Longitude Latitude, but y reaches ", y,
           ". Give the points longitudes as x and latitudes from -90 to 90 as y, in degrees.");
  system = system_ = {Coordinates::cartesian, system.sphereRadius, true,
                      (bounds_.lo[0] + bounds_.hi[0]) / 2};
}

Box WrappedGlobe::wrap(Leaf& leaf, int threads) {
  Patch degrees;
  degrees.extent = Extent3::ofSize(leaf.points.size());
  degrees.values = leaf.positions;
  std::vector<Vector<double>>& points = points_.emplace_back();
  readPoints(degrees, degrees.extent, points);
  const Box bounds = boundsOf(points);
  const int width = degrees.extent.size(0);
  parallelFor(threads, degrees.extent.count() / width, [&](std::int64_t line) {
    for (auto point = points.begin() + line * width, end = point + width; point != end; ++point) {
      const double east = (*point)[0] * radiansPerDegree, north = (*point)[1] * radiansPerDegree;
      *point = Vector<double>{{std::cos(north) * std::cos(east), std::cos(north) * std::sin(east),
                               std::sin(north)}} *
               (system_.sphereRadius + (*point)[2]);
    }
  });
  ArrayRef wrapped{reinterpret_cast<const std::byte*>(points.data()), ScalarType::float64, 3};
  wrapped.input = ArrayRef::positions;
  leaf.positions = {wrapped.packed(leaf.points.size())};
  return bounds;
}

// What lies between two points of a level is below that level, so heights cannot be taken back.
void WrappedGlobe::checkWayBack(bool isOnGpu) const {
  if (system_.isWrapped && bounds_.lo[2] < bounds_.hi[2])
    fail("On a curvilinear grid in degrees, surfaces, tables and averages along axes need all "
         "points at one height. Take one level.");
  if (system_.isWrapped && isOnGpu)
    fail("On a curvilinear grid in degrees, a surface needs its arrays on the host. Copy them "
         "there.");
}

Vector<double> WrappedGlobe::inDegrees(const Vector<double>& position) const {
  const double east = std::atan2(position[1], position[0]) / radiansPerDegree;
  return {{system_.middleLongitude + std::remainder(east - system_.middleLongitude, 360),
           std::atan2(position[2], std::hypot(position[0], position[1])) / radiansPerDegree,
           bounds_.lo[2]}};
}

void WrappedGlobe::takeBack(std::vector<Product>& surface, std::vector<ResultArray>& columns,
                            ResultGrid& grid) const {
  if (!system_.isWrapped)
    return;
  std::vector<Vector<double>> wrapped;
  for (Product& product : surface)
    if (product.role == Product::points)
      changeVectors(product.array, [&](std::int64_t, const Vector<double>& position) {
        return inDegrees(wrapped.emplace_back(position));
      });
    else if (product.attributes == bitOf(activeNormals))
      changeVectors(product.array, [&](std::int64_t i, const Vector<double>& normal) {
        return compassAt(wrapped[i]) * normal;
      });
  for (ResultArray& column : columns)
    if (column.spec.holdsPositions)
      changeVectors(column,
                    [&](std::int64_t, const auto& position) { return inDegrees(position); });
  for (Vector<double>& point : grid.points)
    point = inDegrees(point);
  for (ResultArray& array : grid.arrays)
    for (std::int64_t i = 0; i < array.tuples && array.spec.holdsPositions && grid.isInSpace(); ++i)
      reinterpret_cast<double*>(array.data)[i] = grid.position(i)[array.spec.name[0] - 'X'];
}

} // namespace eddyline
