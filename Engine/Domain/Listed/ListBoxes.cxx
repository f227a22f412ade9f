#include "Domain/Listed/ListBoxes.h"

#include "Domain/Listed/ListTuples.h"
#include "Grid/Atomic.h"

namespace eddyline {
namespace {

std::vector<ListedMesh::Generation> generationsOf(const MeshArrays& tree, int depth, int threads) {
  // The depth of each node that is no root and not masked, and else 0.
  std::vector<std::uint8_t> depths(tree.cells);
  std::vector<int> places(tree.cells); // First the number of each node's children.
  parallelFor(threads, tree.cells, [&](std::int64_t node) {
    std::int64_t above = tree.lists[treeNodes][node];
    for (; above >= 0; above = tree.lists[treeNodes][above])
      ++depths[node];
    depths[node] = above == -1 ? depths[node] : 0;
    if (depths[node] > 0)
      atomic::add(&places[tree.lists[treeNodes][node]], 1);
  });
  std::vector<ListedMesh::Generation> generations(depth, {{}, {0}, {}});
  for (int node = 0; node < tree.cells; ++node)
    if (places[node] > 0) {
      ListedMesh::Generation& generation = generations[depth - 1 - depths[node]];
      generation.parents.push_back(node);
      generation.firstChild.push_back(generation.firstChild.back() +
                                      std::exchange(places[node], generation.firstChild.back()));
    }
  for (ListedMesh::Generation& generation : generations)
    generation.children.resize(generation.firstChild.back());
  for (int node = 0; node < tree.cells; ++node)
    if (depths[node] > 0)
      generations[depth - depths[node]].children[places[tree.lists[treeNodes][node]]++] = node;
  return generations;
}

ListedMesh listCells(const BoxedMesh& mesh, const Ruling& ruling, int threads) {
  const CellBoxes& boxes = *mesh.boxes;
  const TuplePlaces places(boxes.size(), threads, [&](std::int64_t cell) {
    const std::optional<LevelIndex> place =
        boxes.has(cell) ? ruling.cellAt(boxes[cell]) : std::nullopt;
    return place ? TuplePlace{place->at, 1U << place->level} : TuplePlace{};
  });
  ListedMesh listed = listTuples(places, ruling, true, {}, threads);
  if (!mesh.arrays->isTree())
    return listed;
  listed.generations = generationsOf(*mesh.arrays, boxes.depth, threads);
  for (const ListedMesh::Generation& generation : listed.generations) {
    std::vector<int> others;
    std::set_difference(listed.orphans.begin(), listed.orphans.end(), generation.parents.begin(),
                        generation.parents.end(), std::back_inserter(others));
    listed.orphans = std::move(others);
  }
  return listed;
}

/// Names a cell of the meshes in which a finer one of `cells` lies; empty if there is none.
std::string findOverlap(const std::vector<ListedMesh>& meshes, const std::vector<SampleSet>& cells,
                        const Ruling& ruling, int threads) {
  SampleSet finer;
  for (int number = static_cast<int>(cells.size()) - 2; number >= 0; --number) {
    const Index3 coarse = ruling.spans[number], fine = ruling.spans[number + 1];
    const Nesting nesting{{},
                          Index3::generate([&](int axis) { return coarse[axis] / fine[axis]; })};
    finer = finer.coarsened(nesting, threads);
    finer.add(cells[number + 1].coarsened(nesting, threads));
    const SampleSet covered = cells[number].within(finer);
    for (const ListedMesh& mesh : meshes)
      for (const ListedMesh::Level& level : mesh.levels) {
        ListingView listing = level.listing->view();
        listing.origin = level.place.points.lo;
        int cell = -1;
        for (const SampleTile& tile : covered.tiles())
          if (level.number == number && cell < 0)
            tile.forEach(
                [&](Index3 at, int) { cell = std::max(cell, TupleFinder(listing)(at).tuple); });
        if (cell >= 0)
          return text("Cell ", cell, " overlaps smaller cells");
      }
  }
  return "";
}

/// Names a point of a cell that lies between the planes, as those of higher-order cells do.
std::string findStrayPoint(const std::vector<BoxedMesh>& meshes, const Ruling& ruling,
                           int threads) {
  for (const BoxedMesh& mesh : meshes)
    if (const std::int64_t point = findFirst(threads, mesh.arrays->points,
                                             [&](std::int64_t i) {
                                               return mesh.boxes->used[i] != 0 &&
                                                      !ruling.hasPlanesAt(mesh.arrays->position(i));
                                             });
        point >= 0)
      return text("Point ", point, " belongs to a cell, but lies between the corners of the cells");
  return "";
}

/// A point belongs to each level that has one of `corners` there.
ListedMesh listPoints(const BoxedMesh& mesh, const Ruling& ruling,
                      const std::vector<SampleSet>& cells, const std::vector<SampleSet>& corners,
                      int threads) {
  const TuplePlaces places(mesh.arrays->points, threads, [&](std::int64_t point) {
    TuplePlace place{};
    if (mesh.boxes->used[point] == 0)
      return place;
    const Index3 planes = ruling.nearestPlanes(mesh.arrays->position(point));
    for (std::size_t level = 0; level < corners.size(); ++level) {
      const Index3 span = ruling.spans[level];
      const Index3 at = Index3::generate([&](int axis) { return planes[axis] / span[axis]; });
      if (at * span == planes && corners[level].contains(at))
        place = {at, place.levels | 1U << level};
    }
    return place;
  });
  ListedMesh listed = listTuples(places, ruling, false, cells, threads);
  listed.twinsAgree = false;
  return listed;
}

} // namespace

std::vector<ListedMesh> listBoxes(Communicator& ranks, const std::vector<BoxedMesh>& meshes,
                                  const Ruling& ruling, bool ofCells, int threads,
                                  std::string& refusal) {
  std::vector<ListedMesh> listed;
  std::vector<SampleSet> cells(ruling.spans.size()); // Of all meshes and ranks, by level.
  std::int64_t copies = 0;
  for (const BoxedMesh& mesh : meshes) {
    const std::vector<ListedMesh::Level>& levels =
        listed.emplace_back(listCells(mesh, ruling, threads)).levels;
    parallelFor(threads, static_cast<std::int64_t>(levels.size()), [&](std::int64_t i) {
      cells[levels[i].number].add(levels[i].listing->samples, levels[i].place.points.lo);
    });
    for (const ListedMesh::Level& level : levels)
      copies += level.listing->samples.size();
  }
  copies = ranks.combine(copies, std::plus<>{});
  for (SampleSet& ofLevel : cells) {
    if (ranks.size() > 1)
      ofLevel = SampleSet(ranks.concatenate(ofLevel.tiles()));
    copies -= ofLevel.count();
  }
  refusal = findOverlap(listed, cells, ruling, threads);
  refusal = ranks.firstText(refusal.empty() && !ofCells ? findStrayPoint(meshes, ruling, threads)
                                                        : refusal);
  if (!refusal.empty())
    return {};

  std::vector<SampleSet> corners = ofCells ? std::vector<SampleSet>{} : cells;
  for (SampleSet& set : corners)
    for (int axis = 0; axis < 3; ++axis)
      set.add(SampleSet(set), Index3::along(axis, 1 - ruling.flat[axis]));
  for (std::size_t i = 0; i < meshes.size(); ++i) {
    if (!ofCells)
      listed[i] = listPoints(meshes[i], ruling, cells, corners, threads);
    listed[i].isNested = cells.size() > 1;
    for (const ListedMesh::Level& level : listed[i].levels)
      level.listing->traits = {true, copies == 0};
  }
  return listed;
}

} // namespace eddyline
