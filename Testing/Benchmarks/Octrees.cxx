// Times Update() on an octree, as an unstructured grid and as a hyper tree grid.
#include "Bus.h"
#include "Octree.h"
#include "Timed.h"
#include "vtkEddylineVortex.h"
#include "vtkEddylineVortexSurface.h"

#include <vtkDataObjectAlgorithm.h>
#include <vtkInformation.h>
#include <vtkInformationVector.h>
#include <vtkPolyData.h>

namespace eddyline::benchmark {
namespace {

/// Gives out the steps as a reader does. A dataset that is set by hand counts as changed all over.
class StepSource : public vtkDataObjectAlgorithm {
public:
  static StepSource* New() {
    auto* source = new StepSource;
    source->InitializeObjectBase();
    return source;
  }

  /// The time that a filter takes for a step. The step before is freed afterwards.
  template <class Filter>
  double time(const Timed<Filter>& timed, vtkDataObject* step) {
    const vtkSmartPointer<vtkDataObject> before = std::exchange(step_, step);
    this->Modified();
    this->Update();
    timed.filter->SetInputConnection(this->GetOutputPort());
    return timed.update();
  }

private:
  StepSource() { this->SetNumberOfInputPorts(0); }

  int RequestDataObject(vtkInformation*, vtkInformationVector**,
                        vtkInformationVector* outputs) override {
    if (vtkDataObject::GetData(outputs) == nullptr)
      outputs->GetInformationObject(0)->Set(vtkDataObject::DATA_OBJECT(),
                                            vtk::TakeSmartPointer(step_->NewInstance()));
    return 1;
  }

  int RequestData(vtkInformation*, vtkInformationVector**, vtkInformationVector* outputs) override {
    vtkDataObject::GetData(outputs)->ShallowCopy(step_);
    return 1;
  }

  vtkSmartPointer<vtkDataObject> step_;
};

/// Vorticity and Q of one time step after another, checked.
template <class Grid>
struct OctreeSteps {
  const Octree& octree;
  Timed<vtkEddylineVortex> timed;
  vtkNew<StepSource> source = {};
  double time = 0;

  double next(const vtkSmartPointer<Grid>& grid) {
    const double elapsed = source->time(timed, octree.step(grid, time += 0.1));
    if (octree.shareOff(Grid::SafeDownCast(timed.filter->GetOutputDataObject(0))->GetCellData(),
                        time) > 0)
      fail("Wrong vorticity or Q on the octree.");
    return elapsed;
  }

  /// Records the first run, which finds the lattices, and the median of later ones.
  void record(const std::string& name, const vtkSmartPointer<Grid>& grid) {
    benchmark::record(name + "_first_ms", next(grid));
    benchmark::record(name + "_ms", median(5, [&] { return next(grid); }));
  }
};

using MeshSteps = OctreeSteps<vtkUnstructuredGrid>;

} // namespace

void octree() {
  usedDeviceBytes();
  Octree small(40), large(128);
  MeshSteps{small, Timed<vtkEddylineVortex>()}.record("octree_small", small.mesh());
  const vtkSmartPointer<vtkUnstructuredGrid> mesh = large.mesh();
  const auto cells = static_cast<std::size_t>(large.size());
  record("octree_cells", static_cast<double>(cells));
  record("octree_small_cells", static_cast<double>(small.size()));
  record("octree_upload_ms", busFloor(12 * cells, 0));
  record("octree_download_ms", busFloor(0, 16 * cells));

  MeshSteps steps{large, Timed<vtkEddylineVortex>()};
  steps.record("octree", mesh);
  record("octree_new_arrays_ms", median(1, [&] {
           const auto copy = vtkSmartPointer<vtkUnstructuredGrid>::New();
           copy->DeepCopy(mesh);
           return steps.next(copy);
         }));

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
  MeshSteps steps{large, Timed<vtkEddylineVortex>(vtkEddylineFilter::CPU)};
  steps.record("octree_cpu", mesh);
  // The fields are the velocity and the results.
  record("octree_kept_bytes",
         (processMemory("VmRSS") - before) * mebibyte / large.size() - 12 - 16);
}

void hyperTrees() {
  usedDeviceBytes();
  Octree octree(rootsOfTrees);
  OctreeSteps<vtkHyperTreeGrid>{octree, Timed<vtkEddylineVortex>()}.record("trees", octree.trees());
  record("trees_nodes", static_cast<double>(octree.size()));
}

} // namespace eddyline::benchmark
