// The benchmarks' curvilinear and AMR grids as VTK data.
#pragma once

#include "Images.h"
#include "Warp.h"

#include <vtkAMRBox.h>
#include <vtkAMRUtilities.h>
#include <vtkCellData.h>
#include <vtkOverlappingAMR.h>
#include <vtkPoints.h>
#include <vtkStructuredGrid.h>
#include <vtkUniformGrid.h>
#include <vtkVersionMacros.h>

namespace eddyline::benchmark {

/// Also the points are in a new array, as a reader gives them for each time step.
inline vtkSmartPointer<vtkStructuredGrid> makeWarped(const RandomFlow& flow, const Extent3& box) {
  const vtkNew<vtkPoints> points;
  points->SetData(makeArray("Points", 3, box, warped));
  auto grid = vtkSmartPointer<vtkStructuredGrid>::New();
  grid->SetDimensions(box.size().at);
  grid->SetPoints(points);
  grid->GetPointData()->SetVectors(makeArray("u", 3, box, flow));
  return grid;
}

inline double resultAt(vtkStructuredGrid* grid, Index3 at, int c) {
  Index3 size{};
  grid->GetDimensions(size.at);
  return grid->GetPointData()
      ->GetArray(c < 3 ? "Vorticity" : "Q Criterion")
      ->GetComponent(FlatIndex<3>::over(Extent3::ofSize(size))(at), c % 3);
}

/// In the cube from 0 to 1, its surface at 0 is a gyroid. Each sine goes by one coordinate.
inline vtkSmartPointer<vtkFloatArray> makeGyroid(const Extent3& box, double spacing, double shift) {
  std::vector<std::array<float, 2>> waves(std::max({box.hi[0], box.hi[1], box.hi[2]}));
  for (std::size_t i = 0; i < waves.size(); ++i) {
    const double phase = 20 * (static_cast<double>(i) + shift) * spacing + 0.1;
    waves[i] = {static_cast<float>(std::sin(phase)), static_cast<float>(std::cos(phase))};
  }
  return makeArray("f", 1, box, [&](Index3 at, int) {
    return waves[at[0]][0] * waves[at[1]][1] + waves[at[1]][0] * waves[at[2]][1] +
           waves[at[2]][0] * waves[at[0]][1];
  });
}

inline vtkSmartPointer<vtkImageData> makeGyroid() {
  auto image = vtkSmartPointer<vtkImageData>::New();
  image->SetDimensions(512, 512, 512);
  image->GetPointData()->SetScalars(makeGyroid(Extent3::ofSize(Index3::filled(512)), 1.0 / 512, 0));
  return image;
}

/// The gyroid on three levels of 256 cubed cells, each over the middle of the last, in cubic
/// patches.
inline vtkSmartPointer<vtkOverlappingAMR> makeLevels(bool onCells, int edge) {
  const Extent3 tiles = Extent3::ofSize(Index3::filled(256 / edge));
  const auto count = static_cast<int>(tiles.count());
  auto amr = vtkSmartPointer<vtkOverlappingAMR>::New();
  const double zero[3] = {};
#if VTK_MINOR_VERSION >= 6
  amr->Initialize(std::vector<unsigned>(3, count));
#else
  amr->Initialize(3, std::vector(3, count).data());
#endif
  amr->SetOrigin(zero);
  int sizes[] = {2, 2, 2};
  amr->SetGridDescription(vtkStructuredData::GetDataDescription(sizes));
  for (int level = 0; level < 3; ++level) {
    const double h = 1.0 / (256 << level), spacing[] = {h, h, h};
    amr->SetSpacing(level, spacing);
    for (int number = 0; number < count; ++number) {
      const Extent3 cells = Extent3::at(tiles.point(number))
                                .refine(Index3::filled(edge))
                                .shift(Index3::filled((128 << level) - 128));
      const vtkNew<vtkUniformGrid> patch;
      patch->SetOrigin(cells.lo[0] * h, cells.lo[1] * h, cells.lo[2] * h);
      patch->SetSpacing(spacing);
      patch->SetDimensions(cells.points().size().at);
      onCells ? patch->GetCellData()->SetScalars(makeGyroid(cells, h, 0.5))
              : patch->GetPointData()->SetScalars(makeGyroid(cells.points(), h, 0));
      amr->SetAMRBox(level, number, vtkAMRBox(cells.lo.at, (cells.hi - Index3::filled(1)).at));
      amr->SetDataSet(level, number, patch);
    }
  }
  vtkAMRUtilities::BlankCells(amr);
  return amr;
}

} // namespace eddyline::benchmark
