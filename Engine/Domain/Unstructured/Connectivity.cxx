#include "Domain/Unstructured/Connectivity.h"

#include "Domain/Unstructured/PointLocator.h"

#include <cstring>

namespace eddyline {
namespace {

/// The longest list that is scanned. Longer ones are searched by halves.
constexpr int mostScanned = 48;

/// Eight numbers, of which each is compared with another at once.
struct Eight {
  using Four = int __attribute__((vector_size(16)));
  static_assert(CellMesh::spareCells >= 8);

  Four low, high;

  explicit Eight(const int* first) { std::memcpy(this, first, sizeof *this); }

  /// A bit for each of the first `count` numbers that is in the list, and is not `skipped`.
  std::uint32_t among(Row<const int> list, int count, int skipped) const {
    Four inLow{}, inHigh{};
    for (const int item : list) {
      inLow |= low == item;
      inHigh |= high == item;
    }
    const auto halves =
        bitCast<Values<std::uint64_t, 2>>((inLow & (low != skipped) & Four{1, 2, 4, 8}) |
                                          (inHigh & (high != skipped) & Four{16, 32, 64, 128}));
    const std::uint64_t both = halves[0] | halves[1];
    return (both | both >> 32) & ((1U << std::min(count, 8)) - 1);
  }
};

void addOnce(std::vector<int>& list, int item) {
  if (std::find(list.begin(), list.end(), item) == list.end())
    list.push_back(item);
}

} // namespace

Connectivity::Connectivity(CellMesh ofMesh, GraphOptions options, int threads)
    : mesh(std::move(ofMesh)), dimension(options.dimension) {
  weld(options.joins, threads);
  if (!options.cells)
    sortLongCells(threads);
  around = mesh.cellsAround(threads);
  const std::int64_t cells = mesh.heads.size();
  measures = HostArray<Measure>(cells);
  directions = HostArray<Vector<double>>(cells);
  parallelFor(threads, cells, [&](std::int64_t number) {
    mesh.forEachLaterPoint(number, 4,
                           [&](int point) { __builtin_prefetch(&mesh.points[point].position[1]); });
    mesh.cell(number).withShape([&](const Cell& cell, auto /*count*/) {
      measures[number] = measure(mesh, cell);
      if (dimensionOf(cell.kind) < 3)
        directions[number] = directionOf(mesh, cell);
    });
  });
  findTwins(threads);
  parallelFor(threads, cells, [&](std::int64_t cell) {
    if (const CellKind kind = mesh.heads[cell].kind;
        kind != CellKind::none && dimensionOf(kind) == dimension - 1)
      cellTwins[cell] = findCellBehind(static_cast<int>(cell));
  });
}

void Connectivity::weld(bool joins, int threads) {
  const PointLocator locator(mesh.points, threads);
  const HostArray<int> best(mesh.points.size());
  constexpr std::int64_t run = 1024;
  parallelFor(threads, ceilDiv(best.size(), run), [&](std::int64_t i) {
    const std::int64_t first = i * run, end = std::min(first + run, best.size());
    std::iota(best.begin() + first, best.begin() + end, static_cast<int>(first));
    const auto rankOf = [&](int point) {
      return std::pair(mesh.points[point].origin.standing(), point);
    };
    locator.forEachAt({mesh.points.data() + first, mesh.points.data() + end},
                      [&](const CellMesh::Point& point, int other) {
                        int& found = best[&point - mesh.points.data()];
                        if ((joins || mesh.points[other].origin.at.part == point.origin.at.part) &&
                            rankOf(other) < rankOf(found))
                          found = other;
                      });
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
  return cells.size() <= 8 ? Eight(cells.first).among({&cell, &cell + 1}, cells.size(), -1) != 0
                           : *lastReached(cells.first, cells.size(),
                                          [&](int other) { return other <= cell; }) == cell;
}

template <class F>
void Connectivity::forEachCellBeside(int cell, const Polygon& points, F visit) const {
  // Two points across from each other have few cells in common. The middle of a fan has thousands.
  const int across = points.size * 3 / 4 - points.size / 4;
  Row<const int> few = around[points[0]], many = around[points[across]];
  if (few.size() > many.size())
    std::swap(few, many);
  for (; few.first < few.last; few.first += 8) {
    std::uint32_t bits = 0;
    if (many.size() <= mostScanned)
      bits = Eight(few.first).among(many, few.size(), cell);
    else
      for (int i = 0; i < std::min(few.size(), 8); ++i)
        bits |= few[i] != cell && std::binary_search(many.first, many.last, few[i]) ? 1U << i : 0;
    for (; bits != 0; bits &= bits - 1) {
      const int other = few[lowestBit(bits)];
      bool hasAll = true;
      for (int i = 1; hasAll && i < points.size; ++i)
        hasAll = i == across || hasPoint(other, points[i]);
      if (hasAll)
        visit(other);
    }
  }
}

bool Connectivity::standsBefore(int cell, int other) const {
  return other < 0 || std::pair(mesh.heads[cell].origin.standing(), cell) <
                          std::pair(mesh.heads[other].origin.standing(), other);
}

int Connectivity::findTwin(int cell) const {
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

void Connectivity::findTwins(int threads) {
  // Cells of the same points have the same print, which spares most cells a search.
  const HostArray<std::uint32_t> prints(mesh.heads.size(), threads, [&](std::int64_t cell) {
    std::uint32_t bits = 0;
    for (const int corner : mesh.corners[cell])
      bits |= 1U << (pointOf(corner) * 0x9e3779b1U >> 27);
    return bits;
  });
  const auto twinOf = [&](std::int64_t number) {
    const auto cell = static_cast<int>(number);
    if (dimensionOf(mesh.heads[cell].kind) != dimension)
      return -1;
    const Row<const int> near = around[pointOf(mesh.corners[cell][0])];
    const auto isAlike = [&](int other) { return prints[other] == prints[cell]; };
    return near.size() > mostScanned || std::count_if(near.first, near.last, isAlike) > 1
               ? findTwin(cell)
               : cell;
  };
  cellTwins = {prints.size(), threads, twinOf};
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
    if (isOwnFace(face) && isOwnFace(cell) && dot(directions[face], directions[cell]) > 0)
      twin = cell;
    if (dimensionOf(mesh.heads[cell].kind) != dimension || !isCell(cell))
      return;
    first = standsBefore(cell, first) ? cell : first;
    last = last < 0 || standsBefore(last, cell) ? cell : last;
    const Vector<double> normal =
        dimension == 3 ? directions[face] : cross(directions[face], directions[cell]);
    if (behind < 0 || dot(normal, measures[face].centroid - measures[cell].centroid) > 0)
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
  mesh.forEachLaterPoint(cell, 4, [&](int point) { __builtin_prefetch(&around.starts[point]); });
  mesh.forEachLaterPoint(cell, 2, [&](int point) { __builtin_prefetch(around[point].first); });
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

void Connectivity::sortLongCells(int threads) {
  const auto isLong = [&](std::int64_t cell) { return mesh.corners[cell].size() > mostScanned; };
  if (findFirst(threads, mesh.heads.size(), isLong) < 0)
    return;
  const auto addPlaces = [&](std::int64_t cell, std::vector<int>& places) {
    const Row<const int> corners = mesh.corners[cell];
    places.resize(isLong(cell) ? corners.size() : 0);
    std::iota(places.begin(), places.end(), 0);
    std::sort(places.begin(), places.end(),
              [&](int a, int b) { return pointOf(corners[a]) < pointOf(corners[b]); });
  };
  placesByPoint_ = {mesh.heads.size(), threads, addPlaces};
}

template <class F>
void Connectivity::forEachPlaceOf(int point, int cell, F visit) const {
  const Row<const int> corners = mesh.corners[cell];
  if (corners.size() <= mostScanned) {
    std::uint64_t places = 0;
    for (int place = 0; place < corners.size(); ++place)
      places |= std::uint64_t{pointOf(corners[place]) == point} << place;
    for (; places != 0; places &= places - 1)
      visit(__builtin_ctzll(places));
    return;
  }
  const Row<const int> places = placesByPoint_[cell];
  for (const int* place = std::partition_point(places.first, places.last,
                                               [&](int i) { return pointOf(corners[i]) < point; });
       place != places.last && pointOf(corners[*place]) == point; ++place)
    visit(*place);
}

Connectivity::Share Connectivity::addNeighboursOfPoint(int point, std::vector<int>& found) const {
  Share share{};
  int seen[64]; // Most edges are in several cells, and this keeps most of those out of the sorting.
  std::fill_n(seen, 64, point);
  for (const int number : around[point]) {
    if (!isCell(number))
      continue;
    const Cell cell = mesh.cell(number);
    forEachPlaceOf(point, number, [&](int place) {
      cell.forEachBeside(place, [&](int other) {
        if (std::exchange(seen[other * 0x9e3779b1U >> 26], other) != other && other != point)
          found.push_back(other);
      });
      share.size += std::abs(measures[number].size) / cell.corners.size();
      if (dimension < 3)
        addAligned(share.direction, directions[number] * (1.0 / cell.corners.size()));
    });
  }
  std::sort(found.begin(), found.end());
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return share;
}

} // namespace eddyline
