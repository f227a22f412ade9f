#include "Domain/Listed/ListedMesh.h"

#include "Domain/Listed/ListBoxes.h"
#include "Domain/Listed/ListTuples.h"
#include "Domain/Listed/Rows.h"

namespace eddyline {
namespace {

/// Collective. Lists point clouds that share a lattice.
void listClouds(Communicator& ranks, const std::vector<const MeshArrays*>& clouds,
                const std::vector<ListedMesh*>& listed, int threads) {
  std::vector<Vector<double>> points;
  for (const MeshArrays* const cloud : clouds)
    for (std::int64_t point = 0; point < cloud->points; ++point)
      points.push_back(cloud->position(point));
  points = ranks.concatenate(points);
  RowLattice lattice;
  try {
    lattice = findRowLattice(
        static_cast<std::int64_t>(points.size()), [&](std::int64_t i) { return points[i]; },
        "point", threads);
  } catch (const Error& error) {
    for (ListedMesh* const mesh : listed)
      mesh->refusal = error.what();
    return;
  }
  Ruling ruling;
  ruling.planes = lattice.coordinates;
  for (std::size_t i = 0; i < clouds.size(); ++i) {
    const TuplePlaces places(clouds[i]->points, threads, [&](std::int64_t point) {
      return TuplePlace{lattice.indexOf(clouds[i]->position(point)), 1};
    });
    *listed[i] = listTuples(places, ruling, false, {}, threads);
  }
}

/// What all ranks know of a mesh.
struct Outline {
  int dimension; ///< 0 for a point cloud, and -1 for a mesh that is refused or has no cells.
  Index3 flat;
  Box bounds;

  /// Whether two meshes are volumes, or lie in one plane or on one line.
  bool liesWith(const Outline& other) const {
    const Box both = bounds.enclose(other.bounds);
    const Vector<double> size = both.hi - both.lo;
    for (int axis = 0; axis < 3; ++axis)
      if (flat[axis] != 0 &&
          size[axis] > 1e-6 * larger(largestMagnitude(size), std::abs(both.lo[axis])))
        return false;
    return dimension == other.dimension && flat == other.flat;
  }
};

} // namespace

ListedMeshes listMeshes(Communicator& ranks, const std::vector<MeshArrays>& meshes,
                        ListingOptions options, int threads) {
  if (!options.joins) {
    ListedMeshes listed;
    for (const MeshArrays& mesh : meshes) {
      Communicator alone;
      listed.push_back(
          listMeshes(alone, {mesh}, {options.cells, true, options.leastDimension}, threads)[0]);
    }
    return listed;
  }

  std::vector<ListedMesh> listed(meshes.size());
  std::vector<std::optional<CellBoxes>> boxes(meshes.size());
  std::vector<CellTypes> types(meshes.size());
  std::vector<Outline> mine(meshes.size(), {-1, {}, Box::none()});
  for (std::size_t i = 0; i < meshes.size(); ++i) {
    if (meshes[i].isCloud()) {
      mine[i].dimension = options.cells ? -1 : 0;
      listed[i].refusal = options.cells ? "The cells of a point cloud have no size. Choose a point "
                                          "array, or apply Cell Data to Point Data."
                                        : "";
      continue;
    }
    const CellBoxes& cells = boxes[i].emplace(meshes[i], !options.cells, threads);
    listed[i].refusal = cells.refusal;
    types[i] = meshes[i].isTree() ? CellTypes{} : typesOf(meshes[i], threads);
    if (!cells.refusal.empty())
      continue;
    const Box bounds =
        boundsOf(cells.size(), threads, [&](std::int64_t cell) { return cells[cell]; });
    if (bounds.lo[0] <= bounds.hi[0])
      mine[i] = {3 - cells.flat[0] - cells.flat[1] - cells.flat[2], cells.flat, bounds};
    else // No tuple is a sample.
      listed[i] = listTuples({options.cells ? meshes[i].cells : meshes[i].points, threads,
                              [](std::int64_t) { return TuplePlace{}; }},
                             {}, options.cells, {}, threads);
    types[i].dimension = meshes[i].isTree() ? 0 : mine[i].dimension;
  }

  std::vector<Outline> groups;
  int dimension = options.leastDimension;
  for (const CellTypes& ofMesh : types)
    dimension = std::max(dimension, ofMesh.dimension);
  dimension = ranks.combine(dimension, larger<int>);
  for (const Outline& outline : ranks.concatenate(mine)) {
    const auto group = std::find_if(groups.begin(), groups.end(),
                                    [&](const Outline& other) { return other.liesWith(outline); });
    if (group != groups.end())
      group->bounds = group->bounds.enclose(outline.bounds);
    else if (outline.dimension >= 0)
      groups.push_back(outline);
    dimension = std::max(dimension, outline.dimension);
  }
  for (const Outline& group : groups) {
    std::vector<const MeshArrays*> clouds;
    std::vector<BoxedMesh> members;
    std::vector<ListedMesh*> results;
    for (std::size_t i = 0; i < meshes.size(); ++i)
      if (group.liesWith(mine[i])) {
        boxes[i] ? members.push_back({&meshes[i], &*boxes[i]}) : clouds.push_back(&meshes[i]);
        results.push_back(&listed[i]);
        mine[i].dimension = -1;
      }
    std::string refusal;
    if (group.dimension < dimension) {
      refusal = "Faces, edges and points count only if no block has more dimensions.";
    } else if (dimension == 0) {
      listClouds(ranks, clouds, results, threads);
    } else if (const std::optional<Ruling> ruling =
                   findRuling(ranks, members, group.flat, group.bounds, threads, refusal)) {
      std::vector<ListedMesh> found =
          listBoxes(ranks, members, *ruling, options.cells, threads, refusal);
      for (std::size_t i = 0; i < found.size(); ++i)
        *results[i] = std::move(found[i]);
    }
    for (ListedMesh* const mesh : results)
      if (!refusal.empty())
        mesh->refusal = refusal;
  }
  ListedMeshes shared;
  for (ListedMesh& mesh : listed) {
    mesh.types = types[shared.size()];
    if (!mesh.refusal.empty() && mesh.refusal.back() != '.')
      mesh.refusal += '.';
    shared.push_back(std::make_shared<ListedMesh>(std::move(mesh)));
  }
  return shared;
}

} // namespace eddyline
