// Times Update() on an octree, as an unstructured grid and as a hyper tree grid.
#include "Bus.h"
#include "MeshSteps.h"
#include "Octree.h"
#include "vtkEddylineVortexSurface.h"

#include <vtkPolyData.h>

namespace eddyline::benchmark {
void octree() {
  usedDeviceBytes();
  Octree small(40), large(128);
  MeshSteps<Octree>{small, Timed<vtkEddylineVortex>()}.record("octree_small", small.mesh());
  const vtkSmartPointer<vtkUnstructuredGrid> mesh = large.mesh();
  const auto cells = static_cast<std::size_t>(large.size());
  record("octree_cells", static_cast<double>(cells));
  record("octree_small_cells", static_cast<double>(small.size()));
  record("octree_upload_ms", busFloor(12 * cells, 0));
  record("octree_download_ms", busFloor(0, 16 * cells));

  MeshSteps<Octree> steps{large, Timed<vtkEddylineVortex>()};
  steps.record("octree", mesh);
  record("octree_new_arrays_ms", steps.inNewArrays(mesh));

  const Timed<vtkEddylineVortexSurface> surface;
  surface.filter->SetCriterion("Vorticity Magnitude");
  record("octree_surface_ms", median(3, [&] {
           return steps.source->time(surface, large.step(mesh, steps.time += 0.01));
         }));
  record("octree_triangles",
         static_cast<double>(surface.filter->GetPolyDataOutput()->GetNumberOfPolys()));
}

void octreeOnCpu() {
  Octree large(128);
  const vtkSmartPointer<vtkUnstructuredGrid> mesh = large.mesh();
  const double before = processMemory("VmRSS");
  MeshSteps<Octree> steps{large, Timed<vtkEddylineVortex>(vtkEddylineFilter::CPU)};
  steps.record("octree_cpu", mesh);
  // The fields are the velocity and the results.
  record("octree_kept_bytes",
         (processMemory("VmRSS") - before) * mebibyte / large.size() - 12 - 16);
}

void hyperTrees() {
  usedDeviceBytes();
  Octree octree(rootsOfTrees);
  MeshSteps<Octree, vtkHyperTreeGrid>{octree, Timed<vtkEddylineVortex>()}.record("trees",
                                                                                 octree.trees());
  record("trees_nodes", static_cast<double>(octree.size()));
}

} // namespace eddyline::benchmark
