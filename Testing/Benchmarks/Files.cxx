// Times the reader on the files that write_files.py has written, alone and on to a surface.
#include "Bus.h"
#include "Images.h"
#include "Timed.h"
#include "vtkEddylineReader.h"
#include "vtkEddylineVortexSurface.h"

#include <vtkPolyData.h>

namespace eddyline::benchmark {

void files() {
  const vtkSmartPointer<vtkImageData> waves = makeWaves();
  const Timed<vtkEddylineVortexSurface> surface;
  surface.updateWith(waves);
  const auto triangles = [&] { return surface.filter->GetPolyDataOutput()->GetNumberOfPolys(); };
  const vtkIdType expected = triangles();
  const vtkNew<vtkEddylineReader> reader;
  surface.filter->SetInputConnection(reader->GetOutputPort());
  const auto timed = [&](auto update) {
    const double elapsed = milliseconds(update);
    checkSame(reader->GetOutput(), waves);
    if (triangles() != expected)
      fail("The file gives another surface.");
    return elapsed;
  };

  for (const std::string kind : {"raw", "zlib", "base64", "pieces", "legacy"}) {
    reader->SetFileNames({fileOf(kind)});
    reader->UpdateInformation();
    const auto again = [&](vtkAlgorithm* last) {
      reader->Modified();
      return timed([&] { last->Update(); });
    };
    record("file_first_" + kind + "_ms", again(surface.filter));
    record("file_surface_" + kind + "_ms", median(3, [&] { return again(surface.filter); }));
    record("read_" + kind + "_ms", median(3, [&] { return again(reader); }));
  }

  // Nothing is checked between the steps, since the reader would use that time.
  reader->SetFileNames(std::vector(40, fileOf("raw")));
  int step = 0;
  const auto advance = [&](int steps) {
    for (const int last = step + steps; step < last; ++step)
      surface.filter->UpdateTimeStep(step);
  };
  advance(6);
  record("series_step_ms", timed([&] { advance(20); }) / 20);
  record("series_upload_ms", busFloor(12 * samples, 0));
}

} // namespace eddyline::benchmark
