#include "Run/MeshResults.h"

#include "Domain/Unstructured/MeshGraph.h"
#include "Grid/Threads.h"
#include "Plan/Occupancy.h"

#include <cmath>

namespace eddyline {
namespace {

template <class Real>
void averageChildren(const ListedMesh::Generation& generation, std::int64_t components,
                     Real* values, int threads) {
  parallelFor(threads, static_cast<std::int64_t>(generation.parents.size()), [&](std::int64_t i) {
    for (int c = 0; c < components; ++c) {
      double sum = 0, count = 0;
      for (int child = generation.firstChild[i]; child < generation.firstChild[i + 1]; ++child)
        if (const Real value = values[generation.children[child] * components + c];
            !std::isnan(value)) {
          sum += value;
          ++count;
        }
      values[generation.parents[i] * components + c] = static_cast<Real>(sum / count);
    }
  });
}

void addExtremesAt(const std::vector<int>& numbers, FieldType type, const std::byte* tuples,
                   Extremes* extremes, int threads) {
  constexpr std::size_t chunk = 4096;
  parallelFor(
      threads, static_cast<std::int64_t>(ceilDiv(numbers.size(), chunk)), [&](std::size_t part) {
        const std::size_t count = std::min(chunk, numbers.size() - part * chunk),
                          bytes = type.sampleBytes();
        Bytes gathered(count * bytes);
        for (std::size_t i = 0; i < count; ++i)
          std::memcpy(&gathered[i * bytes], tuples + numbers[part * chunk + i] * bytes, bytes);
        addExtremes(type, gathered.data(), static_cast<std::int64_t>(count), extremes);
      });
}

/// Calls `visit(values)` if the type is that of real numbers, and returns whether it is.
template <class F>
bool withReals(FieldType type, std::byte* tuples, F visit) {
  if (type.type < ScalarType::float32)
    return false;
  type.type == ScalarType::float64 ? visit(reinterpret_cast<double*>(tuples))
                                   : visit(reinterpret_cast<float*>(tuples));
  return true;
}

} // namespace

MeshResults::MeshResults(const std::vector<Leaf>& leaves, double fill, int threads)
    : leaves_(leaves), fill_(fill), threads_(threads),
      fillsLater_(!std::isnan(fill) &&
                  std::any_of(leaves.begin(), leaves.end(), [](const Leaf& leaf) {
                    return leaf.mesh && !leaf.mesh->generations.empty();
                  })) {}

void MeshResults::copy(Communicator& ranks, const MeshPatches& meshes, FieldType type,
                       const ResultTarget& target, std::vector<Extremes>* extremes) const {
  const MeshGraph& graph = meshes.graph();
  const std::size_t bytes = type.sampleBytes();
  const auto resultAt = [&](TupleRef at) {
    return target.tuples(meshes.leafOf(at.part)) + at.tuple * bytes;
  };
  // A leaf that has no extremes yet gets them all from complete().
  const auto widen = [&](TupleRef at) {
    if (extremes == nullptr)
      return;
    if (Extremes* const known = &(*extremes)[target.extremesOf(meshes.leafOf(at.part))];
        known->low <= known->high)
      addExtremes(type, resultAt(at), 1, known);
  };

  for (int part = 0; part < static_cast<int>(graph.parts.size()); ++part)
    if (const std::vector<int>& orphans = graph.parts[part].orphans;
        meshes.leafOf(part) >= 0 && !orphans.empty()) {
      for (const int tuple : orphans)
        fillTuples(type, resultAt({part, tuple}), 1, fillOfJobs());
      widen({part, orphans[0]});
    }
  parallelFor(threads_, static_cast<std::int64_t>(graph.copies.size()), [&](std::int64_t i) {
    const auto [to, from] = graph.copies[i];
    std::memcpy(resultAt(to), resultAt(from), bytes);
    if (to.part != from.part)
      widen(to);
  });

  std::vector<Bytes> shared(ranks.size());
  for (int rank = 0; rank < ranks.size(); ++rank)
    for (const TupleRef from : graph.peers[rank].shared)
      shared[rank].insert(shared[rank].end(), resultAt(from), resultAt(from) + bytes);
  shared = ranks.deal(shared);
  for (int rank = 0; rank < ranks.size(); ++rank)
    for (std::size_t i = 0; i < graph.peers[rank].copies.size(); ++i) {
      std::memcpy(resultAt(graph.peers[rank].copies[i]), &shared[rank][i * bytes], bytes);
      widen(graph.peers[rank].copies[i]);
    }
}

void MeshResults::complete(FieldType type, const ResultTarget& target,
                           std::vector<Extremes>* extremes) const {
  for (int leaf = 0; leaf < static_cast<int>(leaves_.size()); ++leaf) {
    std::byte* const tuples = target.tuples(leaf);
    const auto tuple = [&](int number) { return tuples + number * type.sampleBytes(); };
    const auto forEach = [&](const auto& items, auto visit) {
      parallelFor(threads_, static_cast<std::int64_t>(items.size()),
                  [&](std::int64_t i) { visit(items[i]); });
    };
    const auto fill = [&](int number) { fillTuples(type, tuple(number), 1, fillOfJobs()); };
    const ListedMesh* const mesh = leaves_[leaf].mesh.get();
    if (mesh != nullptr) {
      forEach(mesh->orphans, fill);
      forEach(mesh->twins, [&](ListedMesh::Twin twin) {
        std::memcpy(tuple(twin.tuple), tuple(twin.first), type.sampleBytes());
      });
      for (const ListedMesh::Generation& generation : mesh->generations)
        if (!withReals(type, tuples, [&](auto* values) {
              averageChildren(generation, type.components, values, threads_);
            }))
          forEach(generation.parents, fill);
    }
    if (fillsLater_)
      withReals(type, tuples, [&](auto* values) {
        parallelFor(threads_, target.sizes[leaf] * type.components,
                    [&](std::int64_t i) { values[i] = std::isnan(values[i]) ? fill_ : values[i]; });
      });
    if (extremes == nullptr || (mesh == nullptr && !fillsLater_))
      continue;
    // A GPU finds the extremes of the samples while it has them. Otherwise there are none yet.
    Extremes* const known = &(*extremes)[target.extremesOf(leaf)];
    if (fillsLater_ || known->low > known->high) {
      const std::vector<Extremes> found = findExtremes(type, tuples, target.sizes[leaf], threads_);
      std::copy(found.begin(), found.end(), known);
      continue;
    }
    if (!mesh->orphans.empty())
      addExtremes(type, tuple(mesh->orphans[0]), 1, known);
    for (const ListedMesh::Generation& generation : mesh->generations)
      addExtremesAt(generation.parents, type, tuples, known, threads_);
  }
}

} // namespace eddyline
