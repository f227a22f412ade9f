#include "Domain/MeshCache.h"
#include "Comm/Communicator.h"
#include "Domain/Samples.h"
#include "Domain/Unstructured/MeshGraph.h"
#include "Platform/Hashes.h"

namespace eddyline {
namespace {

/// Calls `visit(array, tuples)` for each array that says where a mesh's samples are.
template <class F>
void forEachArrayOf(const MeshArrays& mesh, F visit) {
  for (const ArrayRef& part : mesh.positions)
    visit(part, mesh.points);
  for (const MeshArrays::List& list : mesh.lists)
    if (list.size > 1)
      visit(list, list.size);
}

std::uint64_t hashOfTuples(const ArrayRef& array, std::int64_t tuples, int threads) {
  constexpr std::int64_t chunk = 1 << 16;
  std::atomic<std::uint64_t> sum = hashOf(tuples);
  parallelFor(threads, ceilDiv(tuples, chunk), [&](std::int64_t i) {
    const auto count = static_cast<int>(std::min(chunk, tuples - i * chunk));
    ArrayRef part = array;
    part.data += i * chunk * array.stride[0];
    sum += hashOf(i, hashOfValues({}, part, Extent3::ofSize({{count, 1, 1}})));
  });
  return sum;
}

/// Collective. What the cache has for a key, or null unless all ranks' caches have it.
template <class T>
std::shared_ptr<const T> findOnAll(Communicator& ranks, Recent<T>& cache, std::uint64_t key) {
  const std::shared_ptr<const T> known = cache.find(key);
  return ranks.combine(known != nullptr, std::logical_and<>{}) ? known : nullptr;
}

/// Collective.
std::uint64_t hashOverRanks(Communicator& ranks, std::uint64_t mine) {
  return ranks.combine(mine, hashOf<std::uint64_t, std::uint64_t>);
}

} // namespace

std::uint64_t MeshCache::hashOfMeshes(const std::vector<MeshArrays>& meshes, int threads) {
  std::uint64_t shapes = 1, arrays = 1;
  bool haveIdentities = true;
  for (const MeshArrays& mesh : meshes) {
    shapes = hashOf(shapes, mesh.points, mesh.cells, mesh.branchFactor);
    for (const MeshArrays::List& list : mesh.lists) // One type for all cells comes in a new array.
      shapes = hashOf(shapes, list.size, list.size == 1 ? list[0] : 0,
                      list.size == 1 ? valueIn<std::int64_t>(list, 0, list.components - 1) : 0);
    for (const std::vector<double>& planes : mesh.rootPlanes) {
      shapes = hashOf(shapes, planes.size());
      for (const double plane : planes)
        shapes = hashOf(shapes, bitCast<std::uint64_t>(plane));
    }
    forEachArrayOf(mesh, [&](const ArrayRef& array, std::int64_t tuples) {
      haveIdentities = haveIdentities && array.identity != 0;
      arrays = hashOf(arrays, array.identity, array.version, tuples, array.type, array.stride[0],
                      reinterpret_cast<std::uintptr_t>(array.data));
    });
  }
  std::shared_ptr<const std::uint64_t> values = haveIdentities ? checksums_.find(arrays) : nullptr;
  if (!values) {
    std::uint64_t sum = 1;
    for (const MeshArrays& mesh : meshes)
      forEachArrayOf(mesh, [&](const ArrayRef& array, std::int64_t tuples) {
        sum = hashOf(sum, hashOfTuples(array, tuples, threads));
      });
    values = checksums_.put(arrays, sum);
  }

  return hashOf(shapes, *values);
}

FindGraph MeshCache::graphOf(Communicator& ranks, const std::vector<MeshArrays>& parts,
                             std::uint64_t key, GraphOptions options, int threads) {
  for (const MeshArrays& part : parts) // Flags are values, whose versions change with each step.
    for (const MeshArrays::List& flags : {part.pointFlags, part.cellFlags})
      key = hashOf(key, hashOfTuples(flags, flags.size, threads));
  key = hashOf(hashOverRanks(ranks, key), ranks.rank());

  return [=, &ranks](int rings) {
    constexpr int usualRings = 4; // Enough for all but formulas, so that filters share a graph.
    GraphOptions wanted = options;
    wanted.rings = ranks.size() > 1 ? std::max(rings, usualRings) : 0;
    for (const bool forSurface : {true, options.forSurface})
      if (auto known = findOnAll(ranks, graphs_, hashOf(key, wanted.rings, forSurface)))
        return known;
    MeshGraph graph(ranks, parts, wanted, threads);
    graph.print = key;
    return graphs_.put(hashOf(key, wanted.rings, options.forSurface), std::move(graph));
  };
}

FoundMeshes MeshCache::find(Communicator& ranks, const std::vector<MeshArrays>& meshes,
                            const MeshOptions& options, int threads) {
  const std::uint64_t key =
      hashOf(hashOverRanks(ranks, hashOfMeshes(meshes, threads)), ranks.rank(), options.cells,
             options.joins, options.leastDimension);
  const std::shared_ptr<const ListedMeshes> known = findOnAll(ranks, listed_, key);
  FoundMeshes found{known ? *known
                          : *listed_.put(key, listMeshes(ranks, meshes, options, threads))};

  // The greatest dimension of all cells, and of those that are no lattice.
  int dimension = std::max(options.leastDimension, 1), ofRefused = 0;
  std::string whyNot = options.whyLattice;
  for (const std::shared_ptr<const ListedMesh>& mesh : found.listed) {
    dimension = std::max(dimension, mesh->types.dimension);
    ofRefused = std::max(ofRefused, mesh->refusal.empty() ? 0 : mesh->types.dimension);
    whyNot = whyNot.empty() ? mesh->types.refusal : whyNot;
  }
  dimension = ranks.combine(dimension, larger<int>);
  whyNot = ranks.firstText(whyNot);
  const auto anyMesh = [&](auto test) {
    return ranks.combine(std::any_of(found.listed.begin(), found.listed.end(), test),
                         std::logical_or<>{});
  };
  const bool hasPatches =
      options.wantsPatches && whyNot.empty() && options.leastDimension == 0 && dimension > 1 &&
      anyMesh([&](const auto& mesh) { return mesh->types.dimension == dimension - 1; }) &&
      !anyMesh([](const auto& mesh) { return mesh->isNested; });
  if (ranks.combine(ofRefused, larger<int>) < dimension && !hasPatches)
    return found;

  std::vector<MeshArrays> parts;
  for (std::size_t i = 0; i < meshes.size(); ++i) {
    ListedMesh mesh;
    if (meshes[i].isTree() || meshes[i].isCloud() ||
        (!whyNot.empty() &&
         (found.listed[i]->refusal.empty() || found.listed[i]->types.dimension < dimension)))
      continue;
    if (whyNot.empty()) {
      mesh.part = static_cast<int>(parts.size());
      parts.push_back(meshes[i]);
    } else {
      mesh.types = found.listed[i]->types;
      mesh.refusal = options.whyLattice.empty() ? whyNot : found.listed[i]->refusal + " " + whyNot;
    }
    found.listed[i] = std::make_shared<ListedMesh>(std::move(mesh));
  }
  if (whyNot.empty())
    found.graph =
        graphOf(ranks, parts, key, {options.cells, options.joins, options.forSurface, dimension, 0},
                threads);
  return found;
}

} // namespace eddyline
