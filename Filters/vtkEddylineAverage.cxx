#include "vtkEddylineAverage.h"

#include "Front/Properties.h"

#include <vtkObjectFactory.h>

vtkStandardNewMacro(vtkEddylineAverage);

void vtkEddylineAverage::Describe(eddyline::Properties& properties) {
  this->Superclass::Describe(properties);
  properties.filter = "EddylineAverage";
  properties.set("Arrays", this->Arrays);
  properties.set("Axes", this->Axes);
  properties.set("OverTime", this->OverTime);
  properties.set("TimeRange", this->TimeRange);
  properties.set("WeighByInterval", this->WeighByInterval);
  properties.set("ComputeCovariances", this->ComputeCovariances);
  properties.set("KeepGrid", this->KeepGrid);
}
