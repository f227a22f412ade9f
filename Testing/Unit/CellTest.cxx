#include "Domain/Unstructured/Cell.h"

#include <gtest/gtest.h>

#include <set>

namespace eddyline {
namespace {

TEST(Cell, TheEdgesAtItsCornersAreThoseOfItsPolygons) {
  const std::pair<CellKind, std::vector<int>> shapes[] = {
      {CellKind::line, {4, 9, 2, 7}},
      {CellKind::polygons, {4, 9, 2, 7, ~3, 9, 4, ~8}},
      {CellKind::tetrahedron, {4, 9, 2, 7}},
      {CellKind::pyramid, {4, 9, 2, 7, 3}},
      {CellKind::wedge, {4, 9, 2, 7, 3, 0}},
      {CellKind::hexahedron, {4, 9, 2, 7, 3, 0, 8, 1}},
      {CellKind::polyhedron, {0, 1, ~3, 1, 2, ~3, 2, 0, ~3, 0, 2, ~1}}};
  for (const auto& [kind, corners] : shapes) {
    const Cell cell{kind, {corners.data(), corners.data() + corners.size()}};
    std::set<std::pair<int, int>> expected, found;
    cell.forEachEdge([&](int a, int b) { expected.insert({{a, b}, {b, a}}); });
    for (int place = 0; place < cell.corners.size(); ++place)
      cell.forEachBeside(place,
                         [&](int other) { found.emplace(pointOf(cell.corners[place]), other); });
    EXPECT_EQ(found, expected) << static_cast<int>(kind);
  }
}

} // namespace
} // namespace eddyline
