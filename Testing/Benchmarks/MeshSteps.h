// Time steps on a mesh that stays the same.
#pragma once

#include "Timed.h"
#include "vtkEddylineVortex.h"

#include <vtkDataObjectAlgorithm.h>
#include <vtkInformation.h>
#include <vtkInformationVector.h>
#include <vtkUnstructuredGrid.h>

namespace eddyline::benchmark {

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
template <class Mesh, class Grid = vtkUnstructuredGrid>
struct MeshSteps {
  const Mesh& mesh;
  Timed<vtkEddylineVortex> timed;
  vtkNew<StepSource> source = {};
  double time = 0;

  double next(const vtkSmartPointer<Grid>& grid) {
    const double elapsed = source->time(timed, mesh.step(grid, time += 0.1));
    if (mesh.shareOff(timed.filter->GetOutputDataObject(0), time) > 0)
      fail("Wrong vorticity or Q on the mesh.");
    return elapsed;
  }

  /// Records the first run, which finds the lattices or neighbours, and the median of later ones.
  void record(const std::string& name, const vtkSmartPointer<Grid>& grid) {
    benchmark::record(name + "_first_ms", next(grid));
    benchmark::record(name + "_ms", median(5, [&] { return next(grid); }));
  }

  double inNewArrays(Grid* grid) {
    return median(1, [&] {
      const auto copy = vtkSmartPointer<Grid>::New();
      copy->DeepCopy(grid);
      return next(copy);
    });
  }
};

} // namespace eddyline::benchmark
