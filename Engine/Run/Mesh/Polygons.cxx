#include "Run/Mesh/Polygons.h"

#include "Grid/Select.h"
#include "Platform/HostArray.h"
#include "Run/Mesh/EdgePoint.h"
#include "Run/Mesh/Firsts.h"

namespace eddyline {

Surface joinPolygons(Run& run, const LoosePolygons& polygons) {
  const HostContext host(run.threads());
  const std::int64_t count = polygons.count;
  const Ranges ofCorners = makeRanges(host, count, polygons.sizeOf);
  const std::int64_t* const corners = ofCorners.starts.data();
  const Ranges amongLines =
      makeRanges(host, count, [&](auto i) { return corners[i + 1] - corners[i] == 2; });
  const std::int64_t* const lines = amongLines.starts.data();
  const std::int64_t allCorners = ofCorners.total, allLines = amongLines.total;
  run.makeHostRoom(64 * allCorners);
  const HostArray<std::uint64_t> keys(allCorners, run.threads(),
                                      [&](std::int64_t i) { return polygons.corners[i].key; });
  const Buffer<std::int64_t> firsts = findFirsts(host, keys.data(), allCorners);
  const Ranges points = makeRanges(host, allCorners, [&](auto i) { return firsts.data()[i] == i; });

  enum { ofPolygons, polygonOffsets, ofLines, lineOffsets, positions, firstOfCells };
  const FieldSpec ids{{1, ScalarType::int64}};
  std::vector<ResultArray> arrays{{ids, allCorners - 2 * allLines},
                                  {ids, count - allLines + 1},
                                  {ids, 2 * allLines},
                                  {ids, allLines + 1},
                                  {{{3, ScalarType::float64}, "Points"}, points.total}};
  int components = 0;
  for (const FieldSpec& spec : polygons.arrays) {
    arrays.push_back({spec, count});
    components += spec.components;
  }
  run.allocate(arrays, Memory::host);
  const auto idsOf = [&](int array) { return reinterpret_cast<std::int64_t*>(arrays[array].data); };
  idsOf(polygonOffsets)[count - allLines] = allCorners - 2 * allLines;
  idsOf(lineOffsets)[allLines] = 2 * allLines;

  std::vector<std::vector<double>> scratch(run.threads(), std::vector<double>(components + 8));
  parallelForSeats(run.threads(), count, [&](std::int64_t i, int seat) {
    // VTK counts lines before polygons.
    const bool isLine = lines[i + 1] > lines[i];
    const std::int64_t number = isLine ? lines[i] : i - lines[i];
    std::int64_t next = idsOf(isLine ? lineOffsets : polygonOffsets)[number] =
        isLine ? 2 * lines[i] : corners[i] - 2 * lines[i];
    for (std::int64_t corner = corners[i]; corner < corners[i + 1]; ++corner) {
      const std::int64_t point = idsOf(isLine ? ofLines : ofPolygons)[next++] =
          points.starts.data()[firsts.data()[corner]];
      if (firsts.data()[corner] == corner)
        reinterpret_cast<Vector<double>*>(arrays[positions].data)[point] =
            polygons.corners[corner].position;
    }
    const double* values = scratch[seat].data();
    polygons.valuesOf(i, scratch[seat].data());
    for (auto array = arrays.begin() + firstOfCells; array != arrays.end(); ++array) {
      const PointArray writer{PointArray::interpolated, array->spec.at(array->data), {}, false};
      for (int c = 0; c < array->spec.components; ++c)
        writer.set(number + (isLine ? 0 : allLines), c, *values++);
    }
  });
  run.deliver(arrays);
  return {{arrays[positions]},
          {arrays[ofPolygons], arrays[polygonOffsets]},
          {arrays[ofLines], arrays[lineOffsets]},
          {arrays.begin() + firstOfCells, arrays.end()}};
}

} // namespace eddyline
