#include "vtkEddylineContour.h"

#include "Front/Properties.h"

#include <vtkDataObject.h>
#include <vtkInformation.h>
#include <vtkObjectFactory.h>

vtkStandardNewMacro(vtkEddylineContour);

int vtkEddylineContour::FillOutputPortInformation(int, vtkInformation* info) {
  info->Set(vtkDataObject::DATA_TYPE_NAME(), "vtkPolyData");
  return 1;
}

void vtkEddylineContour::Describe(eddyline::Properties& properties) {
  this->Superclass::Describe(properties);
  properties.filter = "EddylineContour";
  this->DescribeArray(properties, "ContourBy", 0);
  properties.set("Isosurfaces", this->Isosurfaces);
  properties.set("PassArrays", this->PassArrays);
  properties.set("ComputeNormals", this->ComputeNormals);
}
