// How near two points of a mesh have to be to count as one.
#include "Domain/Unstructured/CellMesh.h"

namespace eddyline {
namespace {

__attribute__((noinline)) void refusePoint(const CellMesh& mesh, std::int64_t cell, int point) {
  fail("Cell ", mesh.heads[cell].origin.at.tuple, " has the point ",
       mesh.points[point].origin.at.tuple, ", whose position is not finite. Mend the mesh.");
}

/// Calls `visit(point, length)` for each corner of a cell, with its shortest edge. Collapsed edges
/// do not count, and without any other the length is infinite.
template <int Count, class F>
void forEachShortestEdge(const CellMesh& mesh, const Cell& cell, F visit) {
  const auto lengthOf = [&](int a, int b) {
    const Vector<double> way = mesh.points[a].position - mesh.points[b].position;
    return larger(larger(std::abs(way[0]), std::abs(way[1])), std::abs(way[2]));
  };
  const auto shortestAt = [&](int place, double least) {
    double shortest = HUGE_VAL;
    cell.forEachBeside(place, [&](int other) {
      const int own = Count > 0 ? cell.corners[place] : pointOf(cell.corners[place]);
      const double length = lengthOf(own, other);
      shortest = smaller(shortest, length > least ? length : HUGE_VAL);
    });
    return shortest;
  };
  double reach = 0;
  for (const int corner : cell.corners)
    reach = larger(reach, lengthOf(pointOf(corner), pointOf(cell.corners[0])));
  std::array<double, Count> known; // Finding these first lets corners share what they read.
  EDDYLINE_UNROLL
  for (int place = 0; place < Count; ++place)
    known[place] = shortestAt(place, 1e-9 * reach);
  for (int place = 0; place < cell.corners.size(); ++place)
    visit(pointOf(cell.corners[place]), Count > 0 ? known[place] : shortestAt(place, 1e-9 * reach));
}

} // namespace

// Copies of a point differ by the rounding of floats, or of a solver's formula for its elements.
// A point is never taken for the other end of an edge, unless that edge is collapsed.
void findTolerances(const CellMesh& mesh, int threads) {
  const HostArray<std::uint32_t> shortest(mesh.points.size()); // The complement of a float's bits.
  parallelFor(threads, mesh.heads.size(), [&](std::int64_t number) {
    mesh.forEachLaterPoint(number, 4, [&](int point) {
      __builtin_prefetch(&mesh.points[point].position[1]);
      __builtin_prefetch(&shortest[point]);
    });
    mesh.cell(number).withShape([&](const Cell& cell, auto count) {
      forEachShortestEdge<count>(mesh, cell, [&](int point, double length) {
        if (const Vector<double>& at = mesh.points[point].position;
            !isFinite(at[0] + at[1] + at[2]))
          refusePoint(mesh, number, point);
        const std::uint32_t bits = ~bitCast<std::uint32_t>(static_cast<float>(length));
        if (length < HUGE_VAL && bits > atomic::load(&shortest[point]))
          atomic::update(&shortest[point], [&](std::uint32_t old) { return std::max(old, bits); });
      });
    });
  });
  parallelFor(threads, mesh.points.size(), [&](std::int64_t i) {
    const double edge = shortest[i] != 0 ? bitCast<float>(~shortest[i]) : 0;
    mesh.points[i].tolerance = static_cast<float>(
        std::clamp(2e-6 * largestMagnitude(mesh.points[i].position), 1e-4 * edge, 1e-2 * edge));
  });
}

} // namespace eddyline
