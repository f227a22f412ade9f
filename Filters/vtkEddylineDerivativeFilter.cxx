#include "vtkEddylineDerivativeFilter.h"

#include "Front/Properties.h"

void vtkEddylineDerivativeFilter::Describe(eddyline::Properties& properties) {
  this->Superclass::Describe(properties);
  properties.set("Order", this->Order);
  properties.set("EdgeOrder", this->EdgeOrder);
}
