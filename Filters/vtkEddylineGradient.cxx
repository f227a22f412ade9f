#include "vtkEddylineGradient.h"

#include "Front/Properties.h"

#include <vtkObjectFactory.h>

vtkStandardNewMacro(vtkEddylineGradient);

void vtkEddylineGradient::Describe(eddyline::Properties& properties) {
  this->Superclass::Describe(properties);
  properties.filter = "EddylineGradient";
  this->DescribeArray(properties, "ScalarArray", 0);
  properties.set("ComputeGradient", this->ComputeGradient);
  properties.set("ResultArrayName", this->ResultArrayName);
  properties.set("ComputeDivergence", this->ComputeDivergence);
  properties.set("DivergenceArrayName", this->DivergenceArrayName);
  properties.set("ComputeVorticity", this->ComputeVorticity);
  properties.set("VorticityArrayName", this->VorticityArrayName);
  properties.set("ComputeQCriterion", this->ComputeQCriterion);
  properties.set("QCriterionArrayName", this->QCriterionArrayName);
  properties.set("ComputeMagnitude", this->ComputeMagnitude);
  properties.set("MagnitudeArrayName", this->MagnitudeArrayName);
  properties.set("ComputeLaplacian", this->ComputeLaplacian);
  properties.set("LaplacianArrayName", this->LaplacianArrayName);
}
