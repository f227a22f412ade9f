#include "vtkEddylineSmooth.h"

#include "DatasetAdapter.h"
#include "Operators/Smooth/Smooth.h"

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

void vtkEddylineSmooth::Compute(eddyline::Run& run, eddyline::DatasetAdapter& data) {
  eddyline::Smooth operation;
  operation.kernel = static_cast<eddyline::Smooth::Kernel>(this->Kernel);
  this->GetSigma(operation.sigma.at);
  this->GetRadius(operation.radius.at);
  operation.weights = this->Weights;
  operation.name = this->ResultArrayName;
  if (this->ComputeResidual)
    operation.residualName = this->ResidualArrayName;
  run.apply(operation, data.Receiver());
}
