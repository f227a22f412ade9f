// Fetches the cells of other ranks that lie around a rank's own, a ring at a time.
#include "Comm/Communicator.h"
#include "Domain/BoxTree.h"
#include "Domain/Unstructured/PointLocator.h"
#include "Grid/Select.h"

#include <set>

namespace eddyline {
namespace {

using Points = std::vector<CellMesh::Point>;

Box reachOf(const CellMesh::Point& point) {
  const Vector<double> margin{{point.tolerance, point.tolerance, point.tolerance}};
  return point.tolerance > 0 ? Box{point.position - margin, point.position + margin} : Box::none();
}

/// The cells of this rank that another one gets, and their points.
struct Share {
  std::set<int> cells, points;

  /// Takes the cells around the probes, and returns the points that come with them.
  Points grow(const CellMesh& own, const PointLocator& locator, const Lists& around,
              const Points& probes) {
    Points added;
    const auto take = [&](int cell) {
      for (const int corner : own.corners[cell])
        if (points.insert(pointOf(corner)).second)
          added.push_back(own.points[pointOf(corner)]);
    };
    locator.forEachAt({probes.data(), probes.data() + probes.size()},
                      [&](const CellMesh::Point&, int point) {
                        for (const int cell : around[point])
                          if (cells.insert(cell).second)
                            take(cell);
                      });
    return added;
  }
};

/// Collective. What each rank gets of this one's mesh.
std::vector<Share> findShares(Communicator& ranks, const CellMesh& own, int rings, int threads) {
  const PointLocator locator(own.points, threads);
  const Lists around = own.cellsAround(threads);
  const BoxTree bounds(
      ranks.concatenate(std::vector{boundsOf(
          own.points.size(), threads, [&](std::int64_t i) { return reachOf(own.points[i]); })}),
      [](const Box& box) { return box; });
  std::vector<Points> probes(ranks.size());
  const auto ask = [&](const auto& points) {
    for (const CellMesh::Point& point : points)
      bounds.forEachMeeting(reachOf(point), [&](int rank) {
        if (rank != ranks.rank())
          probes[rank].push_back(point);
      });
  };

  std::vector<Share> shares(ranks.size());
  ask(own.points);
  for (int ring = 0; ring < rings; ++ring) {
    std::vector<Points> asked =
        ranks.deal(std::exchange(probes, std::vector<Points>(ranks.size())));
    parallelFor(threads, ranks.size(), [&](std::int64_t rank) {
      asked[rank] = shares[rank].grow(own, locator, around, asked[rank]);
    });
    for (const Points& added : ranks.deal(asked))
      ask(added);
  }
  return shares;
}

} // namespace

CellMesh withSurroundings(Communicator& ranks, const CellMesh& own, int rings, int threads) {
  const int size = ranks.size();
  std::vector<Points> points(size);
  std::vector<std::vector<CellMesh::Head>> heads(size);
  std::vector<std::vector<int>> starts(size, {0}), corners(size);
  const std::vector<Share> shares = findShares(ranks, own, rings, threads);
  parallelFor(threads, size, [&](std::int64_t rank) {
    const std::vector<int> numbers(shares[rank].points.begin(), shares[rank].points.end());
    for (const int point : numbers)
      points[rank].push_back(own.points[point]);
    for (const int cell : shares[rank].cells) {
      heads[rank].push_back(own.heads[cell]);
      for (const int corner : own.corners[cell])
        corners[rank].push_back(withPoint(
            corner, static_cast<int>(rangeOf(numbers.data(), numbers.size(), pointOf(corner)))));
      starts[rank].push_back(static_cast<int>(corners[rank].size()));
    }
  });
  points = ranks.deal(points);
  heads = ranks.deal(heads);
  starts = ranks.deal(starts);
  corners = ranks.deal(corners);

  std::vector<std::int64_t> firstPoint{0}, firstCell{0};
  for (int rank = 0; rank < size; ++rank) {
    const bool isOwn = rank == ranks.rank();
    firstPoint.push_back(firstPoint.back() + (isOwn ? own.points.size() : points[rank].size()));
    firstCell.push_back(firstCell.back() + (isOwn ? own.heads.size() : heads[rank].size()));
  }
  const auto joined = [&](const auto& mine, const auto& others, const auto& firsts) {
    return std::decay_t<decltype(mine)>(firsts.back(), threads, [&](std::int64_t i) {
      const std::int64_t rank = rangeOf(firsts.data(), size, i);
      return rank == ranks.rank() ? mine[i - firsts[rank]] : others[rank][i - firsts[rank]];
    });
  };
  const auto addCorners = [&](std::int64_t i, std::vector<int>& list) {
    const std::int64_t rank = rangeOf(firstCell.data(), size, i), cell = i - firstCell[rank];
    for (const int corner : rank == ranks.rank()
                                ? own.corners[cell]
                                : ListsView{starts[rank].data(), corners[rank].data()}[cell])
      list.push_back(withPoint(corner, static_cast<int>(firstPoint[rank]) + pointOf(corner)));
  };
  return {joined(own.points, points, firstPoint),
          joined(own.heads, heads, firstCell),
          {firstCell.back(), threads, addCorners}};
}

} // namespace eddyline
