#include "Domain/Unstructured/Connectivity.h"

#include "Domain/Unstructured/PointLocator.h"

namespace eddyline {
namespace {

void addOnce(std::vector<int>& list, int item) {
  if (std::find(list.begin(), list.end(), item) == list.end())
    list.push_back(item);
}

} // namespace

Connectivity::Connectivity(CellMesh ofMesh, int ofDimension, bool joins, int threads)
    : mesh(std::move(ofMesh)), dimension(ofDimension) {
  weld(joins, threads);
  around = mesh.cellsAround(threads);
  const std::int64_t cells = mesh.heads.size();
  measures = {cells, threads, [&](std::int64_t cell) { return measure(mesh, mesh.cell(cell)); }};
  cellTwins = {cells, threads, [&](std::int64_t cell) { return findTwin(static_cast<int>(cell)); }};
  parallelFor(threads, cells, [&](std::int64_t cell) {
    if (const CellKind kind = mesh.heads[cell].kind;
        kind != CellKind::none && dimensionOf(kind) == dimension - 1)
      cellTwins[cell] = findCellBehind(static_cast<int>(cell));
  });
}

void Connectivity::weld(bool joins, int threads) {
  const PointLocator locator(mesh.points, threads);
  const HostArray<int> best(mesh.points.size(), threads, [&](std::int64_t number) {
    const CellMesh::Point& point = mesh.points[number];
    locator.prefetch(number);
    std::pair found(point.origin.standing(), static_cast<int>(number));
    if (point.tolerance > 0)
      locator.forEachAt(point, [&](int other) {
        if (const Origin& origin = mesh.points[other].origin;
            joins || origin.at.part == point.origin.at.part)
          found = std::min(found, {origin.standing(), other});
      });
    return found.second;
  });
  pointTwins = {best.size(), threads, [&](std::int64_t point) {
                  while (best[point] != point)
                    point = best[point];
                  return static_cast<int>(point);
                }};
  parallelFor(threads, mesh.corners.items.size(), [&](std::int64_t i) {
    int& corner = mesh.corners.items[i];
    corner = withPoint(corner, pointTwins[pointOf(corner)]);
  });
}

bool Connectivity::hasPoint(int cell, int point) const {
  const Row<const int> cells = around[point];
  return cells.size() > 0 &&
         *lastReached(cells.first, cells.size(), [&](int other) { return other <= cell; }) == cell;
}

template <class F>
void Connectivity::forEachCellBeside(int cell, const Polygon& points, F visit) const {
  // Two points across from each other have few cells in common.
  const int across = points.size * 3 / 4 - points.size / 4;
  Row<const int> a = around[points[0]], b = around[points[across]];
  if (a.size() > b.size())
    std::swap(a, b);
  const bool isFan = b.size() > 8 * a.size(); // Its middle may have thousands of cells.
  while (a.first != a.last && b.first != b.last) {
    if (isFan)
      b.first = std::lower_bound(b.first, b.last - 1, *a.first);
    const int ofA = *a.first, ofB = *b.first;
    a.first += ofA <= ofB ? 1 : 0;
    b.first += ofB <= ofA ? 1 : 0;
    bool hasAll = (ofA == ofB) & (ofA != cell);
    for (int i = 1; hasAll && i < points.size; ++i)
      hasAll = i == across || hasPoint(ofA, points[i]);
    if (hasAll)
      visit(ofA);
  }
}

bool Connectivity::standsBefore(int cell, int other) const {
  return other < 0 || std::pair(mesh.heads[cell].origin.standing(), cell) <
                          std::pair(mesh.heads[other].origin.standing(), other);
}

int Connectivity::findTwin(int cell) const {
  if (dimensionOf(mesh.heads[cell].kind) != dimension)
    return -1;
  const Row<const int> own = mesh.corners[cell];
  const auto isOwn = [&](int corner) { return hasPoint(cell, pointOf(corner)); };
  int best = cell;
  forEachCellBeside(cell, {own.first, own.size()}, [&](int other) {
    if (dimensionOf(mesh.heads[other].kind) == dimension && standsBefore(other, best) &&
        std::all_of(mesh.corners[other].first, mesh.corners[other].last, isOwn))
      best = other;
  });
  return best;
}

// Between two cells, a face belongs to the one that its normal points away from, as in OpenFOAM.
// If two faces point the same way there, as a grid's do, the earlier one has the earlier cell.
int Connectivity::findCellBehind(int face) const {
  int behind = -1, first = -1, last = -1, twin = -1;
  const auto isOwnFace = [&](int cell) {
    const CellMesh::Head& head = mesh.heads[cell];
    return head.origin.isLesser && !head.origin.isGhost && dimensionOf(head.kind) == dimension - 1;
  };
  forEachCellBeside(face, {mesh.corners[face].first, mesh.corners[face].size()}, [&](int cell) {
    const Measure &ofFace = measures[face], &ofCell = measures[cell];
    if (isOwnFace(face) && isOwnFace(cell) && dot(ofFace.direction, ofCell.direction) > 0)
      twin = cell;
    if (dimensionOf(mesh.heads[cell].kind) != dimension || !isCell(cell))
      return;
    first = standsBefore(cell, first) ? cell : first;
    last = last < 0 || standsBefore(last, cell) ? cell : last;
    const Vector<double> normal =
        dimension == 3 ? ofFace.direction : cross(ofFace.direction, ofCell.direction);
    if (behind < 0 || dot(normal, ofFace.centroid - ofCell.centroid) > 0)
      behind = cell;
  });
  return twin < 0 ? behind : standsBefore(face, twin) ? first : last;
}

bool Connectivity::addNeighboursAt(int cell, const Polygon& side, std::vector<int>& found) const {
  int distinct = side.size == 1 ? 1 : 0;
  for (int i = 0; i < side.size; ++i)
    distinct += side[i] != side[i + 1] ? 1 : 0;
  if (distinct < dimension) // The side is collapsed.
    return true;

  const std::size_t before = found.size();
  int wall = -1;
  bool hasCells = false, isWallBeyond = false;
  forEachCellBeside(cell, side, [&](int other) {
    if (isCell(other)) {
      hasCells = true;
      addOnce(found, other);
    } else if (isBoundary(other) && cellTwins[other] != cell) {
      isWallBeyond = true;
    } else if (isBoundary(other) && standsBefore(other, wall)) {
      wall = other;
    }
  });
  if (wall < 0 || (hasCells && !isWallBeyond))
    return hasCells;
  found.resize(before);
  addOnce(found, wall);
  return true;
}

__attribute__((flatten)) Connectivity::Openings
Connectivity::addNeighboursOfCell(int cell, std::vector<int>& found) const {
  Openings openings{};
  std::vector<Vector<double>> unpaired;
  mesh.cell(cell).forEachSide([&](const Polygon& side) {
    if (addNeighboursAt(cell, side, found))
      return;
    const Vector<double> way = normalised(meanOf(mesh, side) - measures[cell].centroid);
    const Vector<double> area = dimension == 3 ? areaOf(mesh, side) : way;
    const Vector<double> normal = normalised(area);
    const auto opposite = std::find_if(unpaired.begin(), unpaired.end(), [&](const auto& other) {
      return dot(normal, other) < -0.9;
    });
    if (opposite == unpaired.end())
      return unpaired.push_back(normal);
    openings = {openings.pairs + 1, normalised(normal - *opposite) * norm(area)};
    *opposite = unpaired.back();
    unpaired.pop_back();
  });
  return openings;
}

void Connectivity::addNeighboursOfPoint(int point, std::vector<int>& found) const {
  for (const int cell : around[point])
    if (isCell(cell))
      mesh.cell(cell).forEachEdge([&](int a, int b) {
        if ((a == point) != (b == point))
          found.push_back(a == point ? b : a);
      });
  std::sort(found.begin(), found.end());
  found.erase(std::unique(found.begin(), found.end()), found.end());
}

} // namespace eddyline
