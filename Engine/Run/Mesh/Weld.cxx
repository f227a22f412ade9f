#include "Run/Mesh/Weld.h"

#include "Grid/Atomic.h"
#include "Grid/HostAlgorithms.h"
#include "Run/Mesh/Firsts.h"

namespace eddyline {
namespace {

/// Calls `move(from, to)` so that the items that stay come first, and returns their number.
template <class Stays, class Move>
std::int64_t compact(const HostContext& host, std::int64_t count, Stays stays, Move move) {
  const std::int64_t kept = reduce(host, count, std::int64_t{0}, std::plus<>{},
                                   [&](std::int64_t i) { return stays(i) ? 1 : 0; });
  std::vector<std::pair<std::int64_t, std::int64_t>> moves;
  for (std::int64_t from = kept, to = 0; from < count; ++from)
    if (stays(from)) {
      while (stays(to))
        ++to;
      moves.emplace_back(from, to++);
    }
  host.forEach(static_cast<std::int64_t>(moves.size()),
               [&](std::int64_t i) { move(moves[i].first, moves[i].second); });
  return kept;
}

} // namespace

SurfaceCounts weld(const Mesh& mesh, const std::vector<ContourSetup::Array>& arrays,
                   SurfaceCounts counts, int threads) {
  const HostContext host(threads);
  const Buffer<std::int64_t> buffer = findFirsts(
      host, reinterpret_cast<const std::uint64_t*>(mesh.pointArrays.back()), counts.points);
  std::int64_t* const first = buffer.data();
  // A point that moves leaves its new number there, counted down from -1.
  const std::int64_t points = compact(
      host, counts.points, [&](std::int64_t i) { return first[i] == i; },
      [&](std::int64_t from, std::int64_t to) {
        first[from] = -1 - to;
        for (std::size_t i = 0; i < arrays.size(); ++i) {
          const std::size_t bytes = arrays[i].sampleBytes();
          memcpy(mesh.pointArrays[i] + to * bytes, mesh.pointArrays[i] + from * bytes, bytes);
        }
      });
  const auto renumber = [&](std::int64_t* corners, std::int64_t count, int size) {
    host.forEach(count * size, [&](std::int64_t i) {
      const std::int64_t twin = first[corners[i]], number = twin < 0 ? twin : first[twin];
      corners[i] = number < 0 ? -1 - number : number;
    });
    return compact(
        host, count,
        [&](std::int64_t i) {
          const std::int64_t* const cell = corners + i * size;
          return cell[0] != cell[1] && (size == 2 || (cell[0] != cell[2] && cell[1] != cell[2]));
        },
        [&](std::int64_t from, std::int64_t to) {
          std::copy_n(corners + from * size, size, corners + to * size);
        });
  };
  return {points, renumber(mesh.triangles, counts.triangles, 3),
          renumber(mesh.lines, counts.lines, 2)};
}

} // namespace eddyline
