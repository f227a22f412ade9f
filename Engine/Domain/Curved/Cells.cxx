// The centres and volumes of curvilinear cells, in double so that float points lose nothing more.
#include "Domain/Curved/Atlas.h"
#include "Grid/Select.h"
#include "Grid/Threads.h"

namespace eddyline {
namespace {

/// Turns a cell's corners (each twice along a flat axis) into the coefficients of the trilinear map
/// from the cube of edge 1 about 0: term 1 goes with x, 2 with y, 3 with xy, and so on.
void toTrilinear(Vector<double> (&terms)[8]) {
  for (int bit = 1; bit < 8; bit *= 2)
    for (int i = 0; i < 8; ++i)
      if ((i & bit) == 0) {
        const Vector<double> low = terms[i], high = terms[i + bit];
        terms[i] = (low + high) * 0.5;
        terms[i + bit] = high - low;
      }
}

/// A cell's volume from its trilinear coefficients, or a flat cell's area or length.
double volumeOf(const Vector<double> (&t)[8], Index3 thick) {
  if (thick == Index3::filled(1))
    return std::abs(determinant<double>({{t[1], t[2], t[4]}}) +
                    (determinant<double>({{t[1], t[3], t[5]}}) +
                     determinant<double>({{t[3], t[2], t[6]}}) +
                     determinant<double>({{t[5], t[6], t[4]}})) /
                        12);
  return norm(thick[0] + thick[1] + thick[2] == 2
                  ? cross(t[1], t[2]) + cross(t[2], t[4]) + cross(t[4], t[1])
                  : t[1] + t[2] + t[4]);
}

} // namespace

void measureCells(Atlas& atlas, const PatchStore& points, int threads) {
  std::vector<const Patch*> patches;
  std::vector<std::int64_t> rowsBefore{0}, cellsBefore{0};
  for (int patch = 0; patch < static_cast<int>(atlas.charts.size()); ++patch)
    if (points.isLocal(patch) && points.geometry()[patch].curved) {
      const Extent3 cells = patches.emplace_back(&points.local(patch))->extent.cells();
      rowsBefore.push_back(rowsBefore.back() + cells.lineStarts().count());
      cellsBefore.push_back(cellsBefore.back() + cells.count());
    }
  if (patches.empty())
    return;
  atlas.memory = std::make_unique<HostMemory>(4 * sizeof(double) * cellsBefore.back());
  auto* const centres = reinterpret_cast<Vector<double>*>(atlas.memory->data());
  auto* const volumes = reinterpret_cast<double*>(centres + cellsBefore.back());
  for (std::size_t i = 0; i < patches.size(); ++i) {
    const auto arrayAt = [&](const void* data, int components, int part) {
      return ArrayRef{static_cast<const std::byte*>(data),
                      ScalarType::float64,
                      components,
                      0,
                      0,
                      part,
                      ArrayRef::positions}
          .packed(patches[i]->extent.cells().size());
    };
    atlas.cells[patches[i]->leaf] = {arrayAt(centres + cellsBefore[i], 3, 0),
                                     arrayAt(volumes + cellsBefore[i], 1, 1)};
  }

  std::vector<std::vector<Vector<double>>> buffers(threads);
  parallelForSeats(threads, rowsBefore.back(), [&](std::int64_t row, int seat) {
    const std::int64_t i =
        rangeOf(rowsBefore.data(), static_cast<std::int64_t>(patches.size()), row);
    const Extent3 cells = patches[i]->extent.cells();
    const Index3 thick = patches[i]->extent.size() - cells.size(),
                 start = cells.lineStarts().point(row - rowsBefore[i]);
    const Extent3 corners{start, start + Index3{{cells.size(0), 1, 1}} + thick};
    readPoints(*patches[i], corners, buffers[seat]);
    const FlatIndex<3> index = FlatIndex<3>::over(corners);
    for (int x = 0; x < cells.size(0); ++x) {
      Vector<double> terms[8];
      for (int corner = 0; corner < 8; ++corner)
        terms[corner] =
            buffers[seat]
                   [x + index(start + thick * Index3{{corner & 1, corner >> 1 & 1, corner >> 2}})];
      toTrilinear(terms);
      const std::int64_t cell = cellsBefore[i] + (row - rowsBefore[i]) * cells.size(0) + x;
      centres[cell] = terms[0];
      volumes[cell] = volumeOf(terms, thick);
    }
  });
}

} // namespace eddyline
