// A period is the translation that takes one end of a family to the other.
#include "Domain/Boxes.h"
#include "Domain/Curved/Atlas.h"

namespace eddyline {
namespace {

/// The boxes around a family's first two and last two layers of points. A translation moves the
/// corner of such a box as it moves each point, however the layer is split.
struct Layers {
  int family;
  Box first = Box::none(), second = Box::none(), beforeLast = Box::none(), last = Box::none();

  void add(const Layers& other) {
    *this = {other.family, first.enclose(other.first), second.enclose(other.second),
             beforeLast.enclose(other.beforeLast), last.enclose(other.last)};
  }
};

bool isLastEnd(const Atlas& atlas, const Face& face, int axis) {
  return (face.side == 1) == (atlas.members[face.patch].toFamily.signs[axis] > 0);
}

std::vector<Face> findEnds(const Atlas& atlas, const PatchStore& points, bool ofCells, int axis) {
  std::vector<Face> ends;
  for (int patch = 0; patch < static_cast<int>(atlas.members.size()); ++patch) {
    const Atlas::Member& member = atlas.members[patch];
    if (member.first < 0)
      continue;
    const Atlas::Family& family = atlas.families.at(member.first);
    if (family.closed[axis] != 0 || family.bounds.size(axis) < (ofCells ? 5 : 3))
      continue;
    for (int side = 0; side < 2; ++side) {
      const Face face{patch, member.toFamily.axes[axis], side};
      if (member.toFamily(inHalves(face.pointsOf(points))).lo[axis] ==
          (isLastEnd(atlas, face, axis) ? family.bounds.hi[axis] - 1 : family.bounds.lo[axis]))
        ends.push_back(face);
    }
  }
  return ends;
}

/// Widens a seam where both of its patches reach past their `points`, to the other periodic end.
void widen(Seam& seam, const Extent3& points, const Extent3& both) {
  for (int axis = 0; axis < 3; ++axis) {
    if (seam.shared.lo[axis] == points.lo[axis])
      seam.shared.lo[axis] = std::min(points.lo[axis], both.lo[axis]);
    if (seam.shared.hi[axis] == points.hi[axis])
      seam.shared.hi[axis] = std::max(points.hi[axis], both.hi[axis]);
  }
}

} // namespace

void joinEnds(Atlas& atlas, Communicator& ranks, const PatchStore& points, SeamSearch& search,
              int axis, bool ofCells, const DomainOptions& options) {
  std::vector<Face> ends = findEnds(atlas, points, ofCells, axis);
  std::vector<Layers> mine;
  for (const Face& face : ends) {
    if (!points.isLocal(face.patch))
      continue;
    const auto layer = [&](int depth) {
      std::vector<Vector<double>> positions;
      readPoints(points.local(face.patch), face.pointsOf(points, depth), positions);
      return boundsOf(positions);
    };
    Layers& layers = mine.emplace_back(Layers{atlas.members[face.patch].first});
    (isLastEnd(atlas, face, axis) ? layers.last : layers.first) = layer(0);
    (isLastEnd(atlas, face, axis) ? layers.beforeLast : layers.second) = layer(1);
  }
  std::map<int, Layers> byFamily;
  for (const Layers& layers : ranks.concatenate(mine))
    byFamily[layers.family].add(layers);
  const auto layersOf = [&](const Face& face) { return byFamily[atlas.members[face.patch].first]; };
  const auto signOf = [&](const Face& face) { return isLastEnd(atlas, face, axis) ? 1.0 : -1.0; };
  for (Face& face : ends)
    face.translation = (layersOf(face).last.lo - layersOf(face).first.lo) * signOf(face);

  std::multimap<int, Seam> seams;
  for (const Seam& seam : search.find(ends, !options.joinPatches))
    seams.emplace(seam.a, seam);
  for (const Face& face : ends) {
    const Layers layers = layersOf(face);
    const Extent3 end = face.pointsOf(points);
    const Index3 outward =
        Index3::along(face.axis, ofCells || options.periodicEndsCoincide ? 0 : 2 * face.side - 1);
    Chart& chart = atlas.charts[face.patch];
    Boxes joined;
    for (auto [entry, last] = seams.equal_range(face.patch); entry != last; ++entry) {
      if (!end.contains(entry->second.shared))
        continue;
      joined.push_back(entry->second.shared.cells());
      Seam& seam = chart.seams.emplace_back(inHalves(entry->second));
      seam.toA.shift = seam.toA.shift + outward + outward;
      seam.shared = seam.shared.shift(outward);
      seam.turns[axis] = static_cast<int>(signOf(face));
      if (outward != Index3{})
        seam.translation = seam.translation + (layers.second.lo - layers.first.lo + layers.last.lo -
                                               layers.beforeLast.lo) *
                                                  (signOf(face) / 2);
    }
    if (!without(end.cells(), joined).empty())
      fail("Periodic is set along ", "ijk"[axis],
           ", but the grid's two ends there are no translation of each other. "
           "Turn it off for that axis. A grid that closes on itself is joined without it.");
    chart.extent = chart.extent.enclose(chart.extent.shift(outward));
    atlas.members[face.patch].periodicEnds.push_back(face);
  }
  for (Chart& chart : atlas.charts)
    for (Seam& seam : chart.seams)
      widen(seam, inHalves(Extent3::ofSize(points.geometry()[seam.a].size)),
            chart.extent.intersect(seam.toA(atlas.charts[seam.b].extent)));
}

} // namespace eddyline
