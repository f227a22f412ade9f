#include "Domain/Curved/Seams.h"

#include "Domain/Boxes.h"
#include "Grid/Threads.h"

#include <set>

namespace eddyline {
namespace {

constexpr Index3 tileSize{{16, 8, 8}};
/// Inside a face's rim, this many cells are probed along each axis.
constexpr int innerProbes = 16;
/// The most blocks that may lie on top of each other, since each pair of them is a seam.
constexpr int mostPiled = 64;

struct ByPlace {
  bool operator()(const Seam& x, const Seam& y) const {
    return std::tie(x.a, x.b, x.toA) < std::tie(y.a, y.b, y.toA);
  }
};

/// Boxes of points that together hold each cell of `box` whose corners all match.
Boxes matchingCells(const Extent3& box, const std::vector<bool>& matches) {
  if (std::find(matches.begin(), matches.end(), false) == matches.end())
    return {box};
  const Extent3 cells = box.cells();
  const Index3 thick = box.size() - cells.size();
  const FlatIndex<3> index = FlatIndex<3>::over(box);
  std::vector<bool> taken(matches.size());
  const auto isFree = [&](const Extent3& some) {
    bool all = cells.contains(some);
    if (all) {
      some.forEach([&](Index3 at) { all = all && !taken[index(at)]; });
      Extent3{some.lo, some.hi + thick}.forEach(
          [&](Index3 at) { all = all && matches[index(at)]; });
    }
    return all;
  };
  Boxes found;
  cells.forEach([&](Index3 first) {
    Extent3 part = Extent3::at(first);
    if (!isFree(part))
      return;
    for (int axis = 0; axis < 3; ++axis)
      while (isFree(part.split(axis, part.hi[axis] - 1).upper.shift(Index3::along(axis, 1))))
        ++part.hi[axis];
    part.forEach([&](Index3 at) { taken[index(at)] = true; });
    found.push_back({part.lo, part.hi + thick});
  });
  return found;
}

} // namespace

/// A cell of a face, by its lowest corner.
struct SeamSearch::Probe {
  Face face;
  Index3 at;
  Index3 ways; ///< Per axis: 1 along the face, 1 or -1 across it to the inside, and 0 if flat.
  Vector<double> point;
  Tensor<double> edges; ///< From the corner to the next point along each of `ways`.

  Tolerance alongFace() const {
    Tensor<double> tangents = edges;
    tangents[face.axis] = {};
    return Tolerance(tangents);
  }

  /// Whether `other` has the cell's edges, and overlaps the probe's patch or lies across the face.
  bool fits(const Tolerance& tolerance, const Patch& other, Index3 there,
            const IndexTransform& turn) const {
    for (int axis = 0, lastFlat = -1; axis < 3; ++axis) {
      const int theirs = turn.axes[axis];
      if ((ways[axis] == 0) != (other.extent.size(theirs) == 1))
        return false;
      const Index3 way = Index3::along(theirs, turn.signs[axis] * ways[axis]);
      if (ways[axis] == 0 ? turn.signs[axis] < 0 || theirs < std::exchange(lastFlat, theirs)
          : other.extent.contains(there + way)
              ? !tolerance.allows(pointAt(other, there + way) - point - edges[axis])
              : axis != face.axis ||
                    !isOpposite(pointAt(other, there - way) - pointAt(other, there)))
        return false;
    }
    return true;
  }

  /// Whether edge `theirs` leaves the face on the far side. Sheets may meet at down to 60 degrees.
  bool isOpposite(const Vector<double>& theirs) const {
    const Tolerance tangents = alongFace();
    const Vector<double> own = tangents.across(edges[face.axis]), other = tangents.across(theirs);
    return std::min(norm(own), norm(other)) > 1e-7 * tangents.reach() &&
           dot(normalised(own), normalised(other)) < 0.5;
  }
};

Extent3 Face::pointsOf(const PatchStore& points, int depth) const {
  Extent3 box = Extent3::ofSize(points.geometry()[patch].size);
  box.lo[axis] = side == 0 ? depth : box.hi[axis] - 1 - depth;
  box.hi[axis] = box.lo[axis] + 1;
  return box;
}

SeamSearch::SeamSearch(Communicator& ranks, PatchStore& points, int threads)
    : ranks_(ranks), points_(points), threads_(threads) {
  for (int patch = 0; patch < static_cast<int>(points.geometry().size()); ++patch)
    if (points.isLocal(patch) && points.geometry()[patch].curved)
      points.local(patch).extent.coarsen(tileSize).forEach([&](Index3 key) {
        tiles_.push_back(
            {{patch, Extent3::at(key).refine(tileSize).intersect(points.local(patch).extent)}, {}});
      });
  std::vector<std::vector<Vector<double>>> buffers(threads);
  parallelForSeats(threads, static_cast<std::int64_t>(tiles_.size()),
                   [&](std::int64_t i, int seat) {
                     readPoints(points.local(tiles_[i].patch), tiles_[i].box, buffers[seat]);
                     tiles_[i].bounds = boundsOf(buffers[seat]);
                   });
}

std::vector<SeamSearch::Probe> SeamSearch::probesOf(const Face& face, const Boxes& seams,
                                                    bool cornersOnly) const {
  const Patch& patch = points_.local(face.patch);
  const Extent3 cells = face.pointsOf(points_).cells();
  const Index3 along = face.pointsOf(points_).size() - cells.size();
  const Index3 ways = along + Index3::along(face.axis, 1 - 2 * face.side);
  Boxes closed; // Where the face abuts another patch, there is no second patch to find.
  for (const Extent3& shared : seams)
    if (shared.size(face.axis) == 1)
      closed.push_back({shared.lo, shared.hi - along});
  std::vector<Probe> probes;
  for (const Extent3& open : without(cells, closed))
    open.forEach([&](Index3 at) {
      int onRim = 0, onLines = 0;
      for (int axis = 0; axis < 3; ++axis) {
        const bool isEnd = at[axis] == open.lo[axis] || at[axis] == open.hi[axis] - 1;
        onRim += along[axis] != 0 && isEnd ? 1 : 0;
        onLines +=
            along[axis] != 0 && at[axis] % ceilDiv(cells.size(axis), innerProbes) == 0 ? 1 : 0;
      }
      const int tangents = along[0] + along[1] + along[2];
      if (cornersOnly ? onRim < tangents : onRim == 0 && onLines < tangents)
        return;
      Probe probe{face, at, ways, pointAt(patch, at), {}};
      // A face that has collapsed to a line or a point, as at a pole, would match in any way.
      const Index3 inner = at + Index3::along(face.axis, ways[face.axis]);
      bool isWhole = true;
      for (int axis = 0; axis < 3; ++axis) {
        probe.edges[axis] = pointAt(patch, at + Index3::along(axis, ways[axis])) - probe.point;
        isWhole = isWhole && 50 * norm(probe.edges[axis]) >=
                                 norm(pointAt(patch, inner + Index3::along(axis, along[axis])) -
                                      pointAt(patch, inner));
      }
      probe.point = probe.point - face.translation;
      if (isWhole && Tolerance(probe.edges).dimension() == tangents + 1)
        probes.push_back(probe);
    });
  return probes;
}

std::vector<Seam> SeamSearch::propose(const std::vector<Probe>& probes) const {
  const auto boxOf = [](const Probe& probe) {
    const double reach = positionTolerance * 2 *
                         (norm(probe.edges[0]) + norm(probe.edges[1]) + norm(probe.edges[2]));
    return Box{probe.point - Vector<double>{{reach, reach, reach}},
               probe.point + Vector<double>{{reach, reach, reach}}};
  };
  const BoxTree tree(probes, boxOf);
  std::vector<std::atomic<int>> fitting(probes.size());
  std::vector<std::set<Seam, ByPlace>> found(threads_);
  parallelForSeats(
      threads_, static_cast<std::int64_t>(tiles_.size()), [&](std::int64_t i, int seat) {
        const Tile& tile = tiles_[i];
        const Patch& patch = points_.local(tile.patch);
        std::vector<Vector<double>> points;
        tree.forEachMeeting(tile.bounds, [&](int number) {
          if (points.empty())
            readPoints(patch, tile.box, points);
          const Probe& probe = probes[number];
          const Box box = boxOf(probe);
          for (const Vector<double>& point : points) {
            if (!box.meets({point, point}))
              continue;
            const Index3 there = tile.box.point(&point - points.data());
            if (tile.patch == probe.face.patch && there == probe.at)
              continue;
            const Tolerance tolerance(probe.edges);
            IndexTransform turn;
            for (bool more = tolerance.allows(point - probe.point); more;
                 more = std::next_permutation(turn.axes.at, turn.axes.at + 3))
              for (int flips = 0; flips < 8; ++flips) {
                turn.signs =
                    Index3::generate([&](int axis) { return 1 - 2 * (flips >> axis & 1); });
                if (!probe.fits(tolerance, patch, there, turn))
                  continue;
                if (++fitting[number] > mostPiled)
                  fail("More than ", mostPiled,
                       " curvilinear blocks lie on top of each other. Extract some, or turn "
                       "JoinPatches off.");
                const Seam seam{probe.face.patch,
                                tile.patch,
                                {probe.at - turn(there), turn.axes, turn.signs},
                                probe.face.translation};
                found[seat].insert(std::min(seam, seam.inverse(), ByPlace{}));
              }
          }
        });
      });
  for (std::size_t seat = 1; seat < found.size(); ++seat)
    found[0].merge(found[seat]);
  return {found[0].begin(), found[0].end()};
}

std::vector<Seam> SeamSearch::verify(const std::vector<Seam>& candidates) {
  std::vector<Seam> mine;
  std::vector<PatchPart> parts;
  for (Seam seam : candidates)
    if (points_.isLocal(seam.a)) {
      seam.shared = points_.local(seam.a).extent.intersect(
          seam.toA(Extent3::ofSize(points_.geometry()[seam.b].size)));
      parts.push_back({seam.b, mine.emplace_back(seam).inverse().shared});
    }
  const std::vector<Patch> fetched = points_.fetch(parts);
  std::vector<Boxes> matching(mine.size());
  parallelFor(threads_, static_cast<std::int64_t>(mine.size()), [&](std::int64_t i) {
    const Patch &own = points_.local(mine[i].a), other = mine[i].toA(fetched[i]);
    std::vector<bool> matches;
    mine[i].shared.forEach([&](Index3 at) {
      const Vector<double> miss = pointAt(other, at) + mine[i].translation - pointAt(own, at);
      matches.push_back(std::abs(miss[0]) + std::abs(miss[1]) + std::abs(miss[2]) == 0 ||
                        Tolerance(own, at).allows(miss));
    });
    matching[i] = matchingCells(mine[i].shared, matches);
  });
  std::vector<Seam> seams;
  for (std::size_t i = 0; i < mine.size(); ++i)
    for (const Extent3& box : matching[i]) {
      mine[i].shared = box;
      seams.insert(seams.end(), {mine[i], mine[i].inverse()});
    }
  return ranks_.concatenate(seams);
}

std::vector<Seam> SeamSearch::find(const std::vector<Face>& faces, bool withinPatches) {
  std::vector<Seam> seams;
  std::set<Seam, ByPlace> tried;
  for (const bool cornersOnly : {true, false}) { // Corner probes mostly leave little to probe.
    std::vector<Boxes> known(points_.geometry().size());
    for (const Seam& seam : seams)
      known[seam.a].push_back(seam.shared);
    std::vector<std::vector<Probe>> each(faces.size());
    parallelFor(threads_, static_cast<std::int64_t>(faces.size()), [&](std::int64_t i) {
      if (points_.isLocal(faces[i].patch))
        each[i] = probesOf(faces[i], known[faces[i].patch], cornersOnly);
    });
    std::vector<Probe> probes;
    for (const std::vector<Probe>& some : each)
      probes.insert(probes.end(), some.begin(), some.end());
    std::vector<Seam> candidates;
    for (const Seam& seam : ranks_.concatenate(propose(ranks_.concatenate(probes))))
      if ((seam.a == seam.b || !withinPatches) && tried.insert(seam).second)
        candidates.push_back(seam);
    const std::vector<Seam> more = verify(candidates);
    seams.insert(seams.end(), more.begin(), more.end());
  }
  std::stable_sort(seams.begin(), seams.end(), ByPlace{});
  return seams;
}

} // namespace eddyline
