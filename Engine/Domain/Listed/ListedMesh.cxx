#include "Domain/Listed/ListedMesh.h"

#include "Domain/Listed/Rows.h"
#include "Domain/Listed/Ruling.h"
#include "Grid/Atomic.h"

namespace eddyline {
namespace {

/// The samples of each level, given that `placesOf(item, visit)` calls `visit(LevelIndex)` for each
/// sample that an item is.
template <class F>
std::vector<SampleSet> collect(std::int64_t items, std::size_t levels, int threads, F placesOf) {
  std::vector<std::vector<SampleSet>> bySeat(threads, std::vector<SampleSet>(levels));
  parallelForSeats(threads, items, [&](std::int64_t item, int seat) {
    placesOf(item, [&](LevelIndex place) { bySeat[seat][place.level].add(place.at); });
  });
  for (std::int64_t apart = 1; apart < threads; apart *= 2)
    parallelFor(threads, ceilDiv(threads - apart, 2 * apart), [&](std::int64_t i) {
      for (std::size_t level = 0; level < levels; ++level)
        bySeat[2 * apart * i][level].add(std::exchange(bySeat[2 * apart * i + apart][level], {}));
    });
  return std::move(bySeat[0]);
}

/// The grid around the samples in `box` of one level.
Leaf gridOf(const Ruling& ruling, int level, Extent3 box, bool cells) {
  const Index3 span = ruling.spans[level];
  Leaf leaf;
  leaf.cells = cells;
  leaf.points = {box.lo, box.hi + (cells ? Index3::filled(1) - ruling.flat : Index3{})};
  leaf.origin = ruling.origin;
  for (int axis = 0; axis < 3; ++axis) {
    leaf.spacing[axis] = ruling.unit[axis] * span[axis];
    for (int i = leaf.points.lo[axis]; i < leaf.points.hi[axis] && !ruling.isEven(); ++i)
      leaf.coordinates[axis].push_back(ruling.plane(axis, i * span[axis]));
  }
  return leaf;
}

/// Fills in the levels, twins and orphans of a mesh, given where its tuples lie, as for collect().
/// A tuple's finest place comes first. `hasCell(LevelIndex)` says whether a cell has that point as
/// its lowest corner.
template <class Places, class HasCell>
void list(ListedMesh& mesh, const Ruling& ruling, bool cells, bool isApart, int threads,
          Places placesOf, HasCell hasCell) {
  constexpr std::uint32_t none = ~0U;
  const std::vector<SampleSet> sets = collect(mesh.tuples, ruling.spans.size(), threads, placesOf);
  std::vector<Listing> listings(sets.size());
  std::vector<Extent3> boxes(sets.size());
  parallelFor(threads, static_cast<std::int64_t>(sets.size()), [&](std::int64_t level) {
    // Stencils beside another level need the coordinates there, so uneven levels have all planes.
    boxes[level] = ruling.isEven() || sets[level].empty()
                       ? sets[level].bounds()
                       : Extent3::ofSize(Index3::generate([&](int axis) {
                           const auto last = static_cast<int>(ruling.planes[axis].size()) - 1;
                           return last / ruling.spans[level][axis] + (cells && last > 0 ? 0 : 1);
                         }));
    listings[level].samples.add(sets[level], -boxes[level].lo);
    listings[level].entries.assign(listings[level].samples.number(), none);
    listings[level].tuples = mesh.tuples;
    listings[level].isApart = isApart;
  });

  const auto entryOf = [&](LevelIndex place) {
    Listing& listing = listings[place.level];
    const SampleSetView samples = listing.samples.view();
    return &listing.entries[SampleFinder(samples)(place.at - boxes[place.level].lo)];
  };
  std::atomic<bool> isIrregular = false;
  parallelFor(threads, mesh.tuples, [&](std::int64_t tuple) {
    bool isSample = false;
    placesOf(tuple, [&](LevelIndex place) {
      const auto entry = static_cast<std::uint32_t>(tuple) |
                         (hasCell(place) ? 0U : Listed::lacksCell) |
                         (isSample ? Listed::isShared : 0U);
      atomic::update(entryOf(place), [&](std::uint32_t old) {
        if (old != none)
          isIrregular = true;
        return std::min(old, entry);
      });
      isSample = true;
    });
    if (!isSample && !isIrregular)
      isIrregular = true;
  });

  std::vector<int> firsts(isIrregular ? mesh.tuples : 0, -1);
  parallelFor(threads, static_cast<std::int64_t>(firsts.size()), [&](std::int64_t tuple) {
    placesOf(tuple, [&](LevelIndex place) { firsts[tuple] = Listed::of(*entryOf(place)).tuple; });
  });
  for (const ListedMesh::Generation& generation : mesh.generations)
    for (const int parent : generation.parents)
      firsts[parent] = parent;
  for (int tuple = 0; tuple < static_cast<int>(firsts.size()); ++tuple)
    if (firsts[tuple] < 0)
      mesh.orphans.push_back(tuple);
    else if (firsts[tuple] != tuple)
      mesh.twins.push_back({tuple, firsts[tuple]});

  for (int level = 0; level < static_cast<int>(sets.size()); ++level)
    if (!sets[level].empty())
      mesh.levels.push_back({gridOf(ruling, level, boxes[level], cells),
                             std::make_shared<Listing>(std::move(listings[level]))});
}

std::vector<ListedMesh::Generation> generationsOf(const MeshArrays& tree, int depth, int threads) {
  // The depth of each node that is no root and not masked, and else 0.
  std::vector<std::uint8_t> depths(tree.cells);
  std::vector<int> places(tree.cells); // First the number of each node's children.
  parallelFor(threads, tree.cells, [&](std::int64_t node) {
    std::int64_t above = tree.parent(node);
    for (; above >= 0; above = tree.parent(above))
      ++depths[node];
    depths[node] = above == -1 ? depths[node] : 0;
    if (depths[node] > 0)
      atomic::add(&places[tree.parent(node)], 1);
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
      generations[depth - depths[node]].children[places[tree.parent(node)]++] = node;
  return generations;
}

/// Lists meshes of boxes that share a ruling.
class BoxLister {
public:
  /// Collective.
  BoxLister(Communicator& ranks, const std::vector<BoxedMesh>& meshes, const Ruling& ruling,
            bool ofCells, int threads)
      : meshes_(meshes), ruling_(ruling), ofCells_(ofCells), threads_(threads),
        allCells_(ruling.spans.size()) {
    std::int64_t copies = 0;
    for (const BoxedMesh& mesh : meshes) {
      const CellBoxes& boxes = *mesh.boxes;
      places_.push_back(HostContext().allocate<LevelIndex>(boxes.size()));
      parallelFor(threads, boxes.size(), [&](std::int64_t cell) {
        places_.back().data()[cell] =
            boxes.has(cell) ? *ruling.cellAt(boxes[cell]) : LevelIndex{-1, {}};
      });
      cells_.push_back(collect(boxes.size(), allCells_.size(), threads, cellsOf(cells_.size())));
      for (std::size_t level = 0; level < allCells_.size(); ++level) {
        allCells_[level].add(cells_.back()[level]);
        copies += cells_.back()[level].count();
      }
    }
    copies = ranks.combine(copies, std::plus<>{});
    for (SampleSet& cells : allCells_) {
      if (ranks.size() > 1)
        cells = SampleSet(ranks.concatenate(cells.tiles()));
      copies -= cells.count();
    }
    areApart_ = copies == 0;
    corners_ = ofCells ? std::vector<SampleSet>{} : allCells_;
    for (SampleSet& set : corners_)
      for (int axis = 0; axis < 3; ++axis)
        set.add(SampleSet(set), Index3::along(axis, 1 - ruling.flat[axis]));
  }

  /// Names a cell of this rank in which a finer one lies; empty if there is none.
  std::string findOverlap() const {
    SampleSet finer;
    for (std::size_t level = allCells_.size() - 1; level > 0; --level) {
      const Index3 coarse = ruling_.spans[level - 1], fine = ruling_.spans[level];
      finer.add(allCells_[level]);
      finer = finer.coarsened(
          {{}, Index3::generate([&](int axis) { return coarse[axis] / fine[axis]; })}, threads_);
      for (std::size_t mesh = 0; mesh < meshes_.size(); ++mesh)
        if (!cells_[mesh][level - 1].within(finer).empty())
          return text("Cell ",
                      findFirst(threads_, meshes_[mesh].boxes->size(),
                                [&](std::int64_t cell) {
                                  const LevelIndex& place = places_[mesh].data()[cell];
                                  return place.level + 1 == static_cast<int>(level) &&
                                         finer.contains(place.at);
                                }),
                      " overlaps smaller cells");
    }
    return "";
  }

  ListedMesh operator()(std::size_t number) const {
    const auto& [arrays, boxes] = meshes_[number];
    ListedMesh mesh;
    mesh.tuples = ofCells_ ? arrays->cells : arrays->points;
    mesh.isNested = allCells_.size() > 1;
    mesh.twinsAgree = ofCells_;
    if (arrays->isTree())
      mesh.generations = generationsOf(*arrays, boxes->depth, threads_);
    if (ofCells_)
      list(mesh, ruling_, true, areApart_, threads_, cellsOf(number),
           [](LevelIndex) { return true; });
    else
      listPoints(mesh, number);
    return mesh;
  }

private:
  struct CellsOf {
    const LevelIndex* places;

    template <class F>
    void operator()(std::int64_t cell, F visit) const {
      if (places[cell].level >= 0)
        visit(places[cell]);
    }
  };
  CellsOf cellsOf(std::size_t mesh) const { return {places_[mesh].data()}; }

  /// A point belongs to each level that has a cell at it, in any mesh.
  void listPoints(ListedMesh& mesh, std::size_t number) const {
    const auto placesOf = [&](std::int64_t point, auto visit) {
      if (meshes_[number].boxes->used[point] == 0)
        return;
      const Index3 planes = ruling_.nearestPlanes(meshes_[number].arrays->position(point));
      for (int level = static_cast<int>(corners_.size()) - 1; level >= 0; --level) {
        const Index3 span = ruling_.spans[level];
        const Index3 at = Index3::generate([&](int axis) { return planes[axis] / span[axis]; });
        if (at * span != planes)
          return;
        if (corners_[level].contains(at))
          visit(LevelIndex{level, at});
      }
    };
    list(mesh, ruling_, false, areApart_, threads_, placesOf,
         [&](LevelIndex place) { return allCells_[place.level].contains(place.at); });
  }

  const std::vector<BoxedMesh>& meshes_;
  const Ruling& ruling_;
  bool ofCells_, areApart_ = false;
  int threads_;
  std::vector<Buffer<LevelIndex>> places_;    ///< For each mesh, its cells; level -1 for none.
  std::vector<std::vector<SampleSet>> cells_; ///< By mesh, and then by level.
  std::vector<SampleSet> allCells_;           ///< Those of all meshes and ranks, by level.
  std::vector<SampleSet> corners_;            ///< Their points, if those are the samples.
};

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
    listed[i]->tuples = clouds[i]->points;
    list(
        *listed[i], ruling, false, false, threads,
        [&](std::int64_t point, auto visit) {
          visit(LevelIndex{0, lattice.indexOf(clouds[i]->position(point))});
        },
        [](LevelIndex) { return true; });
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

std::string refusalOfCells(const std::string& cause) {
  return cause.empty()
             ? ""
             : cause + ". Eddyline takes meshes of boxes that line up, such as voxels and "
                       "octrees. Extract those cells, or apply Resample To Image.";
}

} // namespace

ListedMeshes listMeshes(Communicator& ranks, const std::vector<MeshArrays>& meshes,
                        ListingOptions options, int threads) {
  if (!options.joins) {
    ListedMeshes listed;
    for (const MeshArrays& mesh : meshes) {
      Communicator alone;
      listed.push_back(listMeshes(alone, {mesh}, {options.cells, true}, threads)[0]);
    }
    return listed;
  }

  std::vector<ListedMesh> listed(meshes.size());
  std::vector<std::optional<CellBoxes>> boxes(meshes.size());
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
    listed[i].refusal = refusalOfCells(cells.refusal);
    const Box bounds = reduce(
        HostContext(threads), cells.size(), Box::none(),
        [](const Box& a, const Box& b) { return a.enclose(b); },
        [&](std::int64_t cell) { return cells[cell]; });
    if (cells.refusal.empty() && bounds.lo[0] <= bounds.hi[0])
      mine[i] = {3 - cells.flat[0] - cells.flat[1] - cells.flat[2], cells.flat, bounds};
    else if (cells.refusal.empty()) // No tuple is a sample.
      list(
          listed[i] = {"", {}, options.cells ? meshes[i].cells : meshes[i].points}, {}, true, true,
          threads, [](std::int64_t, auto) {}, [](LevelIndex) { return true; });
  }

  std::vector<Outline> groups;
  int dimension = 0;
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
      refusal = "The faces, edges or points beside a mesh are no part of its lattice.";
    } else if (dimension == 0) {
      listClouds(ranks, clouds, results, threads);
    } else if (const std::optional<Ruling> ruling =
                   findRuling(ranks, members, group.flat, group.bounds, threads, refusal)) {
      const BoxLister lister(ranks, members, *ruling, options.cells, threads);
      refusal = ranks.firstText(lister.findOverlap());
      for (std::size_t i = 0; i < members.size() && refusal.empty(); ++i)
        *results[i] = lister(i);
    }
    for (ListedMesh* const mesh : results)
      if (!refusal.empty())
        mesh->refusal = group.dimension < dimension ? refusal : refusalOfCells(refusal);
  }
  ListedMeshes shared;
  for (ListedMesh& mesh : listed)
    shared.push_back(std::make_shared<ListedMesh>(std::move(mesh)));
  return shared;
}

} // namespace eddyline
