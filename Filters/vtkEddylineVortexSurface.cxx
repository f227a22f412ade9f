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

void vtkEddylineVortexSurface::Compute(eddyline::Run& run, eddyline::DatasetAdapter& data) {
  if (this->IsovalueMode != VOLUME_FRACTION && this->IsovalueMode != VALUE)
    eddyline::fail("IsovalueMode is ", this->IsovalueMode,
                   ". Choose 0 (Volume Fraction) or 1 (Value).");
  const eddyline::VortexSurface settings{
      {this->Order, this->EdgeOrder},
      this->Criterion,
      this->IsovalueMode == VALUE ? std::nullopt : std::optional(this->VolumeFraction),
      this->Isovalue,
      this->Quantities,
      this->ComputeNormals,
      run.ranks().combine(data.HasLevels(), std::logical_or<>{}),
      eddyline::CubeCases(),
      eddyline::SquareCases()};
  Fill(vtkPolyData::SafeDownCast(data.Output()), settings.extract(run));
}
