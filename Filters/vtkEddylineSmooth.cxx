#include "vtkEddylineSmooth.h"

#include "Front/Properties.h"

#include <vtkObjectFactory.h>

vtkStandardNewMacro(vtkEddylineSmooth);

void vtkEddylineSmooth::SetWeights(const std::vector<double>& weights) {
  if (this->Weights != weights) {
    this->Weights = weights;
    this->Modified();
  }
}

void vtkEddylineSmooth::AddWeight(double weight) {
  this->Weights.push_back(weight);
  this->Modified();
}

void vtkEddylineSmooth::Describe(eddyline::Properties& properties) {
  this->Superclass::Describe(properties);
  properties.filter = "EddylineSmooth";
  this->DescribeArray(properties, "Array", 0);
  properties.set("Kernel", this->Kernel);
  properties.set("Sigma", this->Sigma);
  properties.set("Radius", this->Radius);
  properties.set("Weights", this->Weights);
  properties.set("ResultArrayName", this->ResultArrayName);
  properties.set("ComputeResidual", this->ComputeResidual);
  properties.set("ResidualArrayName", this->ResidualArrayName);
}
