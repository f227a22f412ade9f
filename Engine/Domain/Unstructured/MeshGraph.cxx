#include "Domain/Unstructured/MeshGraph.h"

#include "Comm/Communicator.h"
#include "Domain/Unstructured/Connectivity.h"
#include "Platform/Limits.h"

namespace eddyline {
namespace {

/// The samples in some ranges of numbers, with a tuple for each in turn.
std::shared_ptr<Listing> listingOf(std::initializer_list<std::pair<int, int>> ranges) {
  std::vector<SampleTile> tiles;
  for (const auto& [first, end] : ranges)
    for (int from = first, to = 0; from < end; from = to) {
      to = std::min(end, (from | 63) + 1);
      const Slot slot = slotAt<TileShape>(from);
      if (tiles.empty() || tiles.back().key[0] != slot.block)
        tiles.push_back({Index3::along(0, slot.block), 0, {}, {}});
      tiles.back().planes[slot.offset / 64] |= ~std::uint64_t{0} >> (64 - (to - from)) << from % 64;
    }
  auto listing = std::make_shared<Listing>(Listing{SampleSet(tiles)});
  listing->tuples = listing->samples.number();
  return listing;
}

/// Makes a graph of a mesh whose connectivity is known. An item is one of the mesh's cells or
/// points, whichever the samples are.
class GraphBuilder {
public:
  GraphBuilder(Communicator& ranks, const Connectivity& links, MeshGraph& graph, int threads)
      : ranks_(ranks), links_(links), mesh_(links.mesh), graph_(graph), threads_(threads),
        cells_(graph.options.cells), items_(cells_ ? mesh_.heads.size() : mesh_.points.size()),
        samples_(items_ + 1, threads,
                 [&](std::int64_t item) { return item < items_ && isSample(item) ? 1 : 0; }) {
    exclusiveSum(HostContext(threads), samples_.data(), items_ + 1);
    itemOf_ = HostArray<int>(samples_[items_]);
    parallelFor(threads, items_, [&](std::int64_t item) {
      if (samples_[item + 1] > samples_[item])
        itemOf_[samples_[item]] = static_cast<int>(item);
    });
  }

  void findNeighbours() const {
    const int dimension = links_.dimension;
    const HostArray<Vector<double>> directions(itemOf_.size());
    graph_.places = HostArray<double>(4 * roundUp<std::int64_t>(itemOf_.size(), TileShape::size));
    int thinness = cells_ ? dimension - 1 : 0;
    const auto describe = [&](std::int64_t sample, std::vector<int>& found) {
      const int item = itemOf_[sample];
      Measure own = cells_ ? links_.measures[item] : Measure{mesh_.points[item].position, 0};
      Vector<double> direction;
      if (!cells_) {
        const Connectivity::Share share = links_.addNeighboursOfPoint(item, found);
        own.size = share.size;
        direction = share.direction;
      } else if (links_.isCell(item)) {
        const Connectivity::Openings openings = links_.addNeighboursOfCell(item, found);
        direction = dimension == 3 ? openings.area : links_.directions[item];
        if (isOwn(originOf(item)) && openings.pairs < atomic::load(&thinness))
          atomic::update(&thinness, [&](int least) { return std::min(least, openings.pairs); });
      } else {
        direction = links_.directions[item];
      }
      for (int& other : found)
        other = samples_[other];
      for (int c = 0; c < 4; ++c)
        graph_.places[indexInField(static_cast<int>(sample), 4, c)] =
            c < 3 ? own.centroid[c] : std::abs(own.size);
      if (dimension < 3 || atomic::load(&thinness) > 0)
        directions[sample] = direction;
    };
    graph_.neighbours = {itemOf_.size(), threads_, describe};
    graph_.span = dimension - ranks_.combine(thinness, smaller<int>);
    if (graph_.span < 3)
      graph_.directions = directions;

    const GraphView view = graph_.view();
    parallelFor(threads_, graph_.span == 1 ? view.samples : 0, [&](std::int64_t sample) {
      directions[sample] = {};
      for (const int other : view.neighbours[sample])
        addAligned(directions[sample],
                   normalised(view.position(other) - view.position(static_cast<int>(sample))));
    });
  }

  /// A slice that nearly meets a point leaves triangles so small that their normals are rounding.
  /// Their points take the normal of their larger neighbours.
  void mendNormals() const {
    for (int round = 0; round < 2 && links_.dimension == 2 && !cells_; ++round) {
      const HostArray<Vector<double>> before = graph_.directions;
      graph_.directions = {before.size(), threads_, [&](std::int64_t sample) {
                             Vector<double> around{};
                             for (const int other : graph_.neighbours[sample])
                               addAligned(around, before[other]);
                             const double area = norm(before[sample]);
                             return area < 1e-3 * norm(around)
                                        ? normalised(around) * larger(area, 1e-3 * norm(around))
                                        : before[sample];
                           }};
    }
  }

  /// Collective. Says where each sample's values come from.
  void listSamples(const std::vector<MeshArrays>& meshes) const {
    const auto firstOf = [&](int part) {
      const auto isBefore = [&](int item) {
        const Origin& origin = originOf(item);
        return std::pair(+origin.rank, origin.at.part) < std::pair(ranks_.rank(), part);
      };
      return static_cast<int>(std::partition_point(itemOf_.begin(), itemOf_.end(), isBefore) -
                              itemOf_.begin());
    };
    const auto parts = static_cast<int>(meshes.size());
    std::int64_t own = 0;
    for (int part = 0; part < parts; ++part) {
      const int first = firstOf(part), end = firstOf(part + 1);
      const std::shared_ptr<Listing> listing = listingOf({{first, end}});
      listing->tuples = cells_ ? meshes[part].cells : meshes[part].points;
      for (int sample = first; sample < end && end - first < listing->tuples; ++sample)
        listing->entries.push_back(originOf(itemOf_[sample]).at.tuple);
      const bool isBoundary = end > first && cells_ && originOf(itemOf_[first]).isLesser;
      graph_.parts.push_back({listing, first, isBoundary, end > first, {}});
      own += isBoundary ? 0 : end - first;
    }
    graph_.samplesInAll = ranks_.combine(own, std::plus<>{});

    const std::initializer_list<std::pair<int, int>> halo = {{0, firstOf(0)},
                                                             {firstOf(parts), graph_.samples()}};
    graph_.halo = listingOf(halo);
    std::vector<std::vector<TupleRef>> wanted(ranks_.size());
    for (const auto& [first, end] : halo)
      for (int sample = first; sample < end; ++sample)
        wanted[originOf(itemOf_[sample]).rank].push_back(originOf(itemOf_[sample]).at);
    for (std::vector<TupleRef>& tuples : ranks_.deal(wanted))
      graph_.peers.push_back({std::move(tuples), {}, {}});
  }

  /// Collective. Says where the results of all other tuples come from.
  void listCopies() const {
    std::vector<std::vector<TupleRef>> wanted(ranks_.size());
    const HostArray<int>& twins = cells_ ? links_.cellTwins : links_.pointTwins;
    const auto hasSample = [&](int item) {
      return item >= 0 && samples_[item + 1] > samples_[item];
    };
    for (const int item : findAll(threads_, items_, [&](int item) {
           return !(twins[item] == item && hasSample(item)) && isOwn(originOf(item));
         })) {
      const int twin = twins[item];
      const TupleRef to = originOf(item).at;
      if (!hasSample(twin)) {
        graph_.parts[to.part].orphans.push_back(to.tuple);
        continue;
      }
      graph_.parts[to.part].getsResults = true;
      const Origin& from = originOf(twin);
      if (!isOwn(from)) {
        wanted[from.rank].push_back(from.at);
        graph_.peers[from.rank].copies.push_back(to);
        continue;
      }
      graph_.copies.push_back({to, from.at});
      const Row<const int> cells = cells_ ? Row<const int>{&item, &item + 1} : links_.around[twin];
      if (graph_.faults.duplicate > 0 && std::any_of(cells.first, cells.last, [&](int cell) {
            return isRepeat(cell) && mesh_.heads[cell].origin.at.part == to.part;
          }))
        graph_.repeats.push_back(graph_.copies.back());
    }
    wanted = ranks_.deal(wanted);
    for (int rank = 0; rank < ranks_.size(); ++rank)
      graph_.peers[rank].shared = std::move(wanted[rank]);
  }

  /// Collective. Finds the bounds and the faults.
  void survey() const {
    const auto enclose = [](const Box& a, const Box& b) { return a.enclose(b); };
    graph_.bounds =
        ranks_.combine(boundsOf(mesh_.points.size(), threads_,
                                [&](std::int64_t i) {
                                  const Vector<double>& at = mesh_.points[i].position;
                                  return links_.around[i].size() > 0 ? Box{at, at} : Box::none();
                                }),
                       enclose);
    const GraphView view = graph_.view();
    const auto boxOfSample = [&](std::int64_t i) {
      return Box{view.position(static_cast<int>(i)), view.position(static_cast<int>(i))};
    };
    graph_.normal =
        view.span == 3
            ? 2
            : ranks_.combine(boundsOf(view.samples, threads_, boxOfSample), enclose).flatAxis();

    // Writers disagree on the order of some kinds' corners, and mirroring inverts all cells. So the
    // inverted cells of a kind are those whose volume has the rarer sign.
    struct Tally {
      std::int64_t signs[8][2], flat, repeats;
      Tally operator+(Tally other) const {
        for (int i = 0; i < 16; ++i)
          other.signs[i / 2][i % 2] += signs[i / 2][i % 2];
        other.flat += flat;
        other.repeats += repeats;
        return other;
      }
    };
    const auto tallyOf = [&](std::int64_t cell) {
      Tally one{};
      const CellKind kind = mesh_.heads[cell].kind;
      if (!isOwn(mesh_.heads[cell].origin))
        return one;
      one.repeats = isRepeat(cell) ? 1 : 0;
      if (const Measure& own = links_.measures[cell]; links_.isCell(cell))
        ++(own.size == 0
               ? one.flat
               : one.signs[static_cast<int>(kind)][own.size < 0 && kind != CellKind::polyhedron]);
      return one;
    };
    const Tally all = ranks_.combine(
        reduce(HostContext(threads_), mesh_.heads.size(), Tally{}, std::plus<>{}, tallyOf),
        std::plus<>{});
    graph_.faults = {0, all.flat, all.repeats};
    for (const auto& signs : all.signs)
      graph_.faults.inverted += std::min(signs[0], signs[1]);
  }

  /// Keeps up to about a thousand cells of each number of corners below a hexahedron's.
  void pickPieces() const {
    constexpr int hexahedron = 8;
    const auto sizeOf = [&](std::int64_t sample) {
      return std::min(mesh_.corners[itemOf_[sample]].size(), hexahedron);
    };
    const int samples = cells_ ? graph_.samples() : 0;
    std::uint64_t counts[hexahedron + 1] = {};
    histogram<hexahedron + 1>(
        HostContext(threads_), samples,
        [&](std::int64_t sample, auto add) { add(sizeOf(sample), 1); }, counts);
    const HostArray<int> picked = findAll(threads_, samples, [&](int sample) {
      return sizeOf(sample) < hexahedron &&
             mixBits(sample) % (1 + counts[sizeOf(sample)] / 1024) == 0 &&
             links_.isCell(itemOf_[sample]) && isOwn(originOf(itemOf_[sample]));
    });
    graph_.pieces.assign(picked.begin(), picked.end());
  }

  /// Collective. Lists the boundary faces. Of those that repeat each other, it keeps the one that
  /// the cell's fit has.
  void keepBoundary() const {
    const auto isKept = [&](int face) {
      std::vector<int> beside;
      if (links_.isBoundary(face) && isOwn(mesh_.heads[face].origin))
        links_.addNeighboursOfCell(links_.cellTwins[face], beside);
      return std::find(beside.begin(), beside.end(), face) != beside.end();
    };
    for (const int face : findAll(threads_, mesh_.heads.size(), isKept)) {
      const Origin& origin = mesh_.heads[face].origin;
      const int cell = links_.cellTwins[face];
      const Measure &own = links_.measures[face], &behind = links_.measures[cell];
      const Vector<double> area = links_.dimension == 3 ? links_.directions[face]
                                                        : cross(normalised(links_.directions[cell]),
                                                                links_.directions[face]);
      const bool isTurned = dot(area, behind.centroid - own.centroid) < 0;
      std::vector<MeshGraph::FaceCorner>& corners = graph_.faceCorners;
      const auto first = static_cast<int>(corners.size());
      for (const int corner : mesh_.corners[face])
        corners.push_back({pointOf(corner), cells_ ? -1 : samples_[pointOf(corner)],
                           mesh_.points[pointOf(corner)].position});
      if (isTurned)
        std::reverse(corners.begin() + first, corners.end());
      graph_.faces.push_back(
          {origin.at.part, cells_ ? samples_[face] : -1, cells_ ? samples_[cell] : -1, own.centroid,
           area * (isTurned ? -1.0 : 1.0), first, static_cast<int>(corners.size())});
    }
    graph_.hasBoundary = ranks_.combine(!graph_.faces.empty(), std::logical_or<>{});
  }

  void keepCells() const {
    graph_.heads = HostArray<SurfaceCells::Head>(cells_ ? itemOf_.size() : mesh_.heads.size());
    const auto isKept = [&](int cell) {
      return links_.isCell(cell) && isOwn(mesh_.heads[cell].origin);
    };
    const auto addCorners = [&](std::int64_t number, std::vector<int>& corners) {
      const int cell = cells_ ? itemOf_[number] : static_cast<int>(number);
      if (!isKept(cell))
        return;
      graph_.heads[number] = {mesh_.heads[cell].kind, links_.measures[cell].size < 0};
      for (const int corner : mesh_.corners[cell])
        corners.push_back(cells_ ? corner : withPoint(corner, samples_[pointOf(corner)]));
    };
    graph_.corners = {graph_.heads.size(), threads_, addCorners};
    if (!cells_)
      return;
    graph_.points = {mesh_.points.size(), threads_,
                     [&](std::int64_t point) { return mesh_.points[point].position; }};
    graph_.around = {mesh_.points.size(), threads_,
                     [&](std::int64_t point, std::vector<int>& found) {
                       const Row<const int> cells = links_.around[point];
                       if (std::any_of(cells.first, cells.last, isKept))
                         for (const int cell : cells)
                           if (links_.isCell(cell))
                             found.push_back(samples_[cell]);
                     }};
  }

private:
  const Origin& originOf(std::int64_t item) const {
    return cells_ ? mesh_.heads[item].origin : mesh_.points[item].origin;
  }

  bool isOwn(const Origin& origin) const { return origin.rank == ranks_.rank(); }

  bool isSample(std::int64_t item) const {
    if (cells_)
      return links_.isCell(item) || links_.isBoundary(item);
    const Row<const int> cells = links_.around[item];
    return std::any_of(cells.first, cells.last, [&](int cell) { return links_.isCell(cell); });
  }

  bool isRepeat(std::int64_t cell) const {
    return !links_.isCell(cell) && dimensionOf(mesh_.heads[cell].kind) == links_.dimension &&
           !mesh_.heads[cell].origin.isGhost;
  }

  Communicator& ranks_;
  const Connectivity& links_;
  const CellMesh& mesh_;
  MeshGraph& graph_;
  int threads_;
  bool cells_;
  std::int64_t items_;
  HostArray<int> samples_; ///< For each item and then the end, how many samples come before it.
  HostArray<int> itemOf_;  ///< For each sample.
};

} // namespace

MeshGraph::MeshGraph(Communicator& ranks, const std::vector<MeshArrays>& meshes,
                     GraphOptions ofOptions, int threads)
    : options(ofOptions) {
  CellMesh mesh = readCells(meshes, options.dimension, !options.cells, ranks.rank(), threads);
  if (ranks.size() > 1 && options.joins) // One ring more tells who owns the points of the last.
    mesh = withSurroundings(ranks, mesh, options.rings + 1, threads);
  const Connectivity links(std::move(mesh), options, threads);
  const GraphBuilder builder(ranks, links, *this, threads);
  builder.findNeighbours();
  builder.mendNormals();
  builder.survey();
  builder.listSamples(meshes);
  builder.listCopies();
  builder.pickPieces();
  builder.keepBoundary();
  if (options.forSurface)
    builder.keepCells();
}

int MeshGraph::sampleAt(TupleRef tuple) const {
  const Part& part = parts[tuple.part];
  const std::vector<std::uint32_t>& entries = part.listing->entries;
  if (part.listing->samples.size() == part.listing->tuples)
    return part.firstSample + tuple.tuple;
  const auto found = std::equal_range(entries.begin(), entries.end(), std::uint32_t(tuple.tuple));
  return found.first == found.second
             ? -1
             : part.firstSample + static_cast<int>(found.first - entries.begin());
}

TupleRef MeshGraph::tupleOf(int sample) const {
  const Part* const part = lastReached(
      parts.data(), parts.size(), [&](const Part& other) { return other.firstSample <= sample; });
  const int number = sample - part->firstSample;
  return number < 0 || number >= part->listing->samples.size()
             ? TupleRef{-1, 0}
             : TupleRef{static_cast<int>(part - parts.data()),
                        part->listing->view().entry(number).tuple};
}

GraphView MeshGraph::onHost(bool isDouble, int threads) const {
  const GraphView found = view();
  std::optional<GradientWeights>& weights = weights_[isDouble ? 1 : 0];
  if (!weights)
    weights =
        findWeights(HostContext(threads), {found, found, isDouble, threads, requireHostMemory});
  return found.with(weights->view());
}

} // namespace eddyline
