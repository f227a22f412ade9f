// Times Update() on meshes that are no lattices.
#include "Bus.h"
#include "Jittered.h"
#include "MeshSteps.h"
#include "vtkEddylineVortexSurface.h"

#include <vtkPolyData.h>

namespace eddyline::benchmark {

void hexahedra() {
  usedDeviceBytes();
  const Jittered small(Jittered::hexahedra, 117), large(Jittered::hexahedra);
  MeshSteps<Jittered>{small, Timed<vtkEddylineVortex>()}.record("hexahedra_small", small.mesh());
  const vtkSmartPointer<vtkUnstructuredGrid> mesh = large.mesh();
  record("hexahedra_upload_ms", busFloor(12 * large.size(), 0));
  record("hexahedra_download_ms", busFloor(0, 16 * large.size()));

  MeshSteps<Jittered> steps{large, Timed<vtkEddylineVortex>()};
  steps.record("hexahedra", mesh);
  record("hexahedra_new_arrays_ms", steps.inNewArrays(mesh));

  const Timed<vtkEddylineVortexSurface> surface;
  surface.filter->SetIsovalueMode(vtkEddylineVortexSurface::VALUE);
  surface.filter->SetIsovalue(Jittered::isovalue);
  record("hexahedra_surface_ms", median(3, [&] {
           return steps.source->time(surface, large.step(mesh, steps.time += 0.01));
         }));
  record("hexahedra_triangles",
         static_cast<double>(surface.filter->GetPolyDataOutput()->GetNumberOfPolys()));
}

void hexahedraOnCpu() {
  const Jittered large(Jittered::hexahedra);
  const vtkSmartPointer<vtkUnstructuredGrid> mesh = large.mesh();
  const double before = processMemory("VmRSS");
  MeshSteps<Jittered> steps{large, Timed<vtkEddylineVortex>(vtkEddylineFilter::CPU)};
  steps.record("hexahedra_cpu", mesh);
  // The fields are the velocity, its copy in blocks, and the results.
  record("hexahedra_kept_bytes",
         (processMemory("VmRSS") - before) * mebibyte / large.size() - 12 - 12 - 16);
}

void otherCells() {
  usedDeviceBytes();
  for (const auto& [kind, name] :
       {std::pair(Jittered::polyhedra, "polyhedra"), {Jittered::tetrahedra, "tetrahedra"}}) {
    const Jittered cube(kind);
    MeshSteps<Jittered>{cube, Timed<vtkEddylineVortex>()}.record(name, cube.mesh());
  }
}

} // namespace eddyline::benchmark
