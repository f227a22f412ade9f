#include "vtkEddylineDerivativeFilter.h"

#include "DatasetAdapter.h"
#include "Engine/Differentiate.h"

void vtkEddylineDerivativeFilter::Compute(eddyline::Run& run, eddyline::DatasetAdapter& data) {
  eddyline::Differentiate operation;
  operation.rule = {this->Order, this->EdgeOrder};
  run.ranks().together([&] { this->AddResults(operation); });
  run.apply(operation, [&](const eddyline::ResultArray& result) { return data.AddResult(result); });
}
