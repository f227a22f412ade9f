#include "Domain/Curved/Atlas.h"

#include "Grid/Threads.h"

namespace eddyline {
namespace {

void findFamily(Atlas& atlas, int first) {
  Atlas::Family& family = atlas.families[first];
  atlas.members[first].first = first;
  std::vector<int> found{first};
  for (std::size_t next = 0; next < found.size(); ++next) {
    const int patch = found[next];
    family.bounds =
        family.bounds.enclose(atlas.members[patch].toFamily(atlas.charts[patch].extent));
    for (const Seam& seam : atlas.charts[patch].seams) {
      const IndexTransform toFamily = atlas.members[patch].toFamily.after(seam.toA);
      Atlas::Member& other = atlas.members[seam.b];
      if (other.first < 0) {
        other = {first, toFamily, {}};
        found.push_back(seam.b);
      }
      for (int axis = 0; axis < 3 && toFamily.axes == other.toFamily.axes &&
                         toFamily.signs == other.toFamily.signs;
           ++axis)
        family.closed[axis] |= toFamily.shift[axis] != other.toFamily.shift[axis] ? 1 : 0;
    }
  }
}

/// What one patch adds to its family.
struct Outline {
  int patch;
  int handedness = 0;
  Box flatBounds = Box::none();
  bool isGlobe = false;
};

void describe(const Patch& points, const Patch& samples, Outline& outline) {
  const Index3 size = points.extent.size(),
               stride = Index3::generate([&](int a) { return ceilDiv(size[a], 4); });
  const double radius = norm(pointAt(points, {}));
  outline.isGlobe = size[0] > 2 && size[1] > 2;
  points.extent.cells().coarsen(stride).forEach([&](Index3 key) {
    const Index3 at = key * stride;
    Tensor<double> edges{};
    for (int axis = 0; axis < 3 && size[axis] > 1; ++axis)
      edges[axis] = normalised(pointAt(points, at + Index3::along(axis, 1)) - pointAt(points, at));
    outline.handedness += determinant(edges) > 0 ? 1 : determinant(edges) < 0 ? -1 : 0;
    outline.isGlobe =
        outline.isGlobe && (at[2] > 0 || std::abs(norm(pointAt(points, at)) / radius - 1) < 1e-6);
  });
  if (const Index3 counts = samples.extent.size(); std::count(counts.at, counts.at + 3, 1) > 0) {
    std::vector<Vector<double>> positions;
    readPoints(samples, samples.extent, positions);
    outline.flatBounds = boundsOf(positions);
  }
}

void addOutlines(Atlas& atlas, Communicator& ranks, const PatchStore& points, int threads) {
  std::vector<Outline> mine;
  for (int patch = 0; patch < static_cast<int>(atlas.charts.size()); ++patch)
    if (points.isLocal(patch) && points.geometry()[patch].curved)
      mine.push_back({patch});
  parallelFor(threads, static_cast<std::int64_t>(mine.size()), [&](std::int64_t i) {
    Patch samples = points.local(mine[i].patch);
    if (!atlas.cells.empty()) {
      samples.extent = samples.extent.cells();
      samples.values = atlas.cells.at(samples.leaf);
    }
    describe(points.local(mine[i].patch), samples, mine[i]);
  });
  for (const Outline& outline : ranks.concatenate(mine)) {
    const Atlas::Member& member = atlas.members[outline.patch];
    Atlas::Family& family = atlas.families[member.first];
    family.handedness += member.toFamily.mirrors() ? -outline.handedness : outline.handedness;
    family.flatBounds = family.flatBounds.enclose(outline.flatBounds);
    family.isGlobe = family.isGlobe || outline.isGlobe;
  }
}

} // namespace

Atlas::Atlas(Communicator& ranks, PatchStore& points, bool ofCells, const DomainOptions& options,
             int threads)
    : members(points.geometry().size()) {
  std::vector<Face> faces;
  for (const PatchGeometry& patch : points.geometry()) {
    for (int face = 0; face < 6 && patch.curved; ++face)
      if (patch.size[face / 2] > 1)
        faces.push_back({static_cast<int>(charts.size()), face / 2, face % 2});
    charts.push_back({inHalves(Extent3::ofSize(patch.size)), {}});
  }
  SeamSearch search(ranks, points, threads);
  if (options.joinPatches)
    for (const Seam& seam : search.find(faces, false))
      charts[seam.a].seams.push_back(inHalves(seam));
  for (int patch = 0; patch < static_cast<int>(charts.size()); ++patch)
    if (points.geometry()[patch].curved && members[patch].first < 0)
      findFamily(*this, patch);
  for (int axis = 0; axis < 3; ++axis)
    if (options.periodic[axis] != 0)
      joinEnds(*this, ranks, points, search, axis, ofCells, options);
  if (ofCells)
    measureCells(*this, points, threads);
  addOutlines(*this, ranks, points, threads);
}

} // namespace eddyline
