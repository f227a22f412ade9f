#include "vtkEddylineSmooth.h"

#include "Front/Properties.h"

#include <vtkObjectFactory.h>

vtkStandardNewMacro(vtkEddylineSmooth);

void vtkEddylineSmooth::Describe(eddyline::Properties& properties) {
  this->Superclass::Describe(properties);
  properties.filter = "EddylineSmooth";
  this->DescribeArray(properties, "Array", 0);
  properties.set("Kernel", this->Kernel);
  properties.set("Sigma", this->Sigma);
  properties.set("Radius", this->Radius);
  properties.set("PreserveSlopes", this->PreserveSlopes);
  properties.set("Weights", this->Weights);
  properties.set("ResultArrayName", this->ResultArrayName);
  properties.set("ComputeResidual", this->ComputeResidual);
  properties.set("ResidualArrayName", this->ResidualArrayName);
}
