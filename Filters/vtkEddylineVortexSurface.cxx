#include "vtkEddylineVortexSurface.h"

#include "CaseTables.h"
#include "DatasetAdapter.h"
#include "Operators/Surface/VortexSurface.h"
#include "WrapResult.h"

#include <vtkCellArray.h>
#include <vtkDoubleArray.h>
#include <vtkInformation.h>
#include <vtkObjectFactory.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>

#include <set>

vtkStandardNewMacro(vtkEddylineVortexSurface);

namespace {

vtkNew<vtkCellArray> CellsOf(const eddyline::Surface::Cells& cells) {
  vtkNew<vtkCellArray> array;
  array->SetData(eddyline::WrapResult(cells.offsets), eddyline::WrapResult(cells.corners));
  return array;
}

void Fill(vtkPolyData* output, const eddyline::Surface& surface) {
  vtkNew<vtkDoubleArray> isovalue;
  isovalue->SetName("Isovalue");
  isovalue->InsertNextValue(surface.isovalue);
  output->GetFieldData()->AddArray(isovalue);
  if (surface.pointArrays.empty())
    return;

  vtkNew<vtkPoints> points;
  points->SetData(eddyline::WrapResult(surface.pointArrays[0]));
  output->SetPoints(points);
  output->SetPolys(CellsOf(surface.triangles));
  output->SetLines(CellsOf(surface.lines));
  vtkPointData* data = output->GetPointData();
  for (auto array = surface.pointArrays.begin() + 1; array != surface.pointArrays.end(); ++array) {
    const int number = data->AddArray(eddyline::WrapResult(*array));
    if (array->spec.name == "Normals")
      data->SetActiveAttribute(number, vtkDataSetAttributes::NORMALS);
    else if (array->spec.name == "Velocity" && array->spec.components == 3)
      data->SetActiveAttribute(number, vtkDataSetAttributes::VECTORS);
    else if (array->spec.components == 1 && !data->GetScalars())
      data->SetActiveAttribute(number, vtkDataSetAttributes::SCALARS);
  }
}

} // namespace

int vtkEddylineVortexSurface::FillOutputPortInformation(int, vtkInformation* info) {
  info->Set(vtkDataObject::DATA_TYPE_NAME(), "vtkPolyData");
  return 1;
}

void vtkEddylineVortexSurface::SetPassArrays(const std::vector<std::string>& names) {
  if (this->PassArrays != names) {
    this->PassArrays = names;
    this->Modified();
  }
}

void vtkEddylineVortexSurface::AddPassArray(const char* name) {
  this->PassArrays.emplace_back(name ? name : "");
  this->Modified();
}

void vtkEddylineVortexSurface::ClearPassArrays() {
  this->SetPassArrays({});
}

std::vector<std::string> vtkEddylineVortexSurface::GetCarriedArrays() const {
  // The surface's own arrays replace those of the same name, as results do in the other filters.
  std::set<std::string> taken(this->Quantities.begin(), this->Quantities.end());
  taken.insert({"", "None", "Velocity", this->ComputeNormals ? "Normals" : ""});
  std::vector<std::string> names;
  std::copy_if(this->PassArrays.begin(), this->PassArrays.end(), std::back_inserter(names),
               [&](const std::string& name) { return taken.insert(name).second; });
  return names;
}

void vtkEddylineVortexSurface::Compute(eddyline::Run& run, eddyline::DatasetAdapter& data) {
  const eddyline::VortexSurface settings{
      {this->Order, this->EdgeOrder},
      this->Criterion,
      static_cast<eddyline::VortexSurface::Mode>(this->IsovalueMode),
      this->VolumeFraction,
      this->Isovalue,
      this->StandardDeviations,
      this->Quantities,
      this->GetCarriedArrays(),
      this->ComputeNormals,
      run.combine(data.HasLevels(), std::logical_or<>{}),
      eddyline::CubeCases(),
      eddyline::SquareCases()};
  Fill(vtkPolyData::SafeDownCast(data.Output()), settings.extract(run));
}
