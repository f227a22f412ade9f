#include "vtkEddylineGradient.h"

#include "Engine/Differentiate.h"

#include <vtkObjectFactory.h>

vtkStandardNewMacro(vtkEddylineGradient);

void vtkEddylineGradient::AddResults(eddyline::Differentiate& operation) const {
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
}
