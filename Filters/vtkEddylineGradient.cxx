#include "vtkEddylineGradient.h"

#include "Operators/Derivatives/Differentiate.h"
#include "Run/Run.h"

#include <vtkObjectFactory.h>

vtkStandardNewMacro(vtkEddylineGradient);

void vtkEddylineGradient::Compute(eddyline::Run& run, eddyline::DatasetAdapter&) {
  eddyline::Differentiate operation;
  operation.rule = {this->Order, this->EdgeOrder};
  if (this->ComputeGradient)
    operation.addGradient(this->ResultArrayName);
  if (this->ComputeDivergence)
    operation.addQuantity("Divergence", this->DivergenceArrayName);
  if (this->ComputeVorticity)
    operation.addQuantity("Vorticity", this->VorticityArrayName);
  if (this->ComputeQCriterion)
    operation.addQuantity("Q Criterion", this->QCriterionArrayName);
  if (this->ComputeMagnitude)
    operation.addMagnitude(this->MagnitudeArrayName);
  if (this->ComputeLaplacian)
    operation.addLaplacian(this->LaplacianArrayName);
  run.apply(operation);
}
