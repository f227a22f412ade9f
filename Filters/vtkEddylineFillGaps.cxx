#include "vtkEddylineFillGaps.h"

#include "Operators/FillGaps/FillGaps.h"

#include <vtkObjectFactory.h>

vtkStandardNewMacro(vtkEddylineFillGaps);

std::vector<vtkEddylineFilter::Selector> vtkEddylineFillGaps::GetSelectors() const {
  return {this->Superclass::GetSelectors()[0], {"Gap", GapArrayIndex, this->GapRange}};
}

void vtkEddylineFillGaps::Compute(eddyline::Run& run, eddyline::DatasetAdapter&) {
  eddyline::FillGaps{this->MaximumDistance, this->Tolerance, this->ResultArrayName}.apply(run);
}
