#include "vtkEddylineCriterionFilter.h"

#include "Front/Properties.h"

void vtkEddylineCriterionFilter::Describe(eddyline::Properties& properties) {
  this->Superclass::Describe(properties);
  properties.set("Criterion", this->Criterion);
  properties.set("IsovalueMode", this->IsovalueMode);
  properties.set("VolumeFraction", this->VolumeFraction);
  properties.set("Isovalue", this->Isovalue);
  properties.set("StandardDeviations", this->StandardDeviations);
}
