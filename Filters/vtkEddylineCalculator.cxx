#include "vtkEddylineCalculator.h"

#include "Front/Properties.h"

#include <vtkObjectFactory.h>

vtkStandardNewMacro(vtkEddylineCalculator);

void vtkEddylineCalculator::Describe(eddyline::Properties& properties) {
  this->Superclass::Describe(properties);
  properties.filter = "EddylineCalculator";
  properties.set("Expression", this->Expression);
}
