#include "vtkEddylineFTLE.h"

#include "Front/Properties.h"

#include <vtkObjectFactory.h>

vtkStandardNewMacro(vtkEddylineFTLE);

void vtkEddylineFTLE::Describe(eddyline::Properties& properties) {
  this->Superclass::Describe(properties);
  properties.filter = "EddylineFTLE";
  properties.set("IntegrationTime", this->IntegrationTime);
  properties.set("Frozen", this->Frozen);
  properties.set("StepSize", this->StepSize);
  properties.set("Refinement", this->Refinement);
}
