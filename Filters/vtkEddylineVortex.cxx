#include "vtkEddylineVortex.h"

#include "Operators/Derivatives/Differentiate.h"
#include "Run/Run.h"

#include <vtkObjectFactory.h>

vtkStandardNewMacro(vtkEddylineVortex);

void vtkEddylineVortex::Compute(eddyline::Run& run, eddyline::DatasetAdapter&) {
  eddyline::Differentiate operation;
  operation.rule = {this->Order, this->EdgeOrder};
  for (const std::string& quantity : this->Quantities)
    operation.addQuantity(quantity, quantity);
  run.apply(operation);
}
