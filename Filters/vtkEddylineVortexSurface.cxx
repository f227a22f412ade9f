#include "vtkEddylineVortexSurface.h"

#include "Front/Properties.h"

#include <vtkDataObject.h>
#include <vtkInformation.h>
#include <vtkObjectFactory.h>

vtkStandardNewMacro(vtkEddylineVortexSurface);

int vtkEddylineVortexSurface::FillOutputPortInformation(int, vtkInformation* info) {
  info->Set(vtkDataObject::DATA_TYPE_NAME(), "vtkPolyData");
  return 1;
}

void vtkEddylineVortexSurface::Describe(eddyline::Properties& properties) {
  this->Superclass::Describe(properties);
  properties.filter = "EddylineVortexSurface";
  properties.set("PassArrays", this->PassArrays);
  properties.set("ComputeNormals", this->ComputeNormals);
}
