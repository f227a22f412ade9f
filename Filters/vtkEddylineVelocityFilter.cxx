#include "vtkEddylineVelocityFilter.h"

#include "Front/Properties.h"

#include <algorithm>

void vtkEddylineVelocityFilter::SetQuantityStatus(const char* name, int wanted) {
  const auto found = std::find(this->Quantities.begin(), this->Quantities.end(), name ? name : "");
  if (!name || (found != this->Quantities.end()) == (wanted != 0))
    return;
  if (wanted)
    this->Quantities.emplace_back(name);
  else
    this->Quantities.erase(found);
  this->Modified();
}

void vtkEddylineVelocityFilter::ClearQuantities() {
  this->Quantities.clear();
  this->Modified();
}

const char* vtkEddylineVelocityFilter::GetQuantity(int number) const {
  return number >= 0 && number < this->GetNumberOfQuantities() ? this->Quantities[number].c_str()
                                                               : nullptr;
}

void vtkEddylineVelocityFilter::Describe(eddyline::Properties& properties) {
  this->Superclass::Describe(properties);
  properties.set("OmegaEpsilon", this->OmegaEpsilon);
  properties.set("GammaRadius", this->GammaRadius);
  properties.set("Quantities", this->Quantities);
}
