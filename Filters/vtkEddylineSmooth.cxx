#include "vtkEddylineSmooth.h"

#include "Operators/Smooth/Smooth.h"
#include "Run/Run.h"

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

eddyline::Smooth vtkEddylineSmooth::MakeOperator() const {
  eddyline::Smooth operation;
  operation.kernel = static_cast<eddyline::Smooth::Kernel>(this->Kernel);
  std::copy_n(this->Sigma, 3, operation.sigma.at);
  std::copy_n(this->Radius, 3, operation.radius.at);
  operation.weights = this->Weights;
  operation.name = this->ResultArrayName;
  if (this->ComputeResidual)
    operation.residualName = this->ResidualArrayName;
  return operation;
}

std::array<int, 3> vtkEddylineSmooth::GetReach() const {
  const eddyline::Smooth operation = this->MakeOperator();
  return {operation.radiusAlong(0), operation.radiusAlong(1), operation.radiusAlong(2)};
}

void vtkEddylineSmooth::Compute(eddyline::Run& run, eddyline::DatasetAdapter&) {
  run.apply(this->MakeOperator());
}
