#include "Comm/Communicator.h"
#include "Domain/Listed/ListedMesh.h"
#include "Domain/Samples.h"
#include "Platform/Hashes.h"

namespace eddyline {
namespace {

/// Calls `visit(array, tuples)` for each array that says where a mesh's samples are.
template <class F>
void forEachArrayOf(const MeshArrays& mesh, F visit) {
  for (const ArrayRef& part : mesh.positions)
    visit(part, mesh.points);
  for (const auto& [array, tuples] : {std::pair(&mesh.offsets, mesh.cells + 1),
                                      {&mesh.corners, mesh.cornerCount},
                                      {&mesh.nodes, mesh.cells}})
    if (array->data != nullptr)
      visit(*array, tuples);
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

} // namespace

ListedMeshes MeshCache::find(Communicator& ranks, const std::vector<MeshArrays>& meshes,
                             ListingOptions options, int threads) {
  std::uint64_t shapes = 1, arrays = 1;
  bool haveIdentities = true;
  for (const MeshArrays& mesh : meshes) {
    shapes = hashOf(shapes, mesh.points, mesh.cells, mesh.branchFactor);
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

  const std::uint64_t key =
      hashOf(ranks.combine(hashOf(shapes, *values), hashOf<std::uint64_t, std::uint64_t>),
             ranks.rank(), options.cells, options.joins, options.leastDimension);
  const std::shared_ptr<const ListedMeshes> known = known_.find(key);
  return ranks.combine(known != nullptr, std::logical_and<>{})
             ? *known
             : *known_.put(key, listMeshes(ranks, meshes, options, threads));
}

} // namespace eddyline
