#include "vtkEddylineVortex.h"

#include "Engine/Differentiate.h"

#include <vtkDataSetAttributes.h>
#include <vtkObjectFactory.h>

vtkStandardNewMacro(vtkEddylineVortex);

void vtkEddylineVortex::AddQuantity(const char* name) {
  if (name && std::count(this->Quantities.begin(), this->Quantities.end(), name) == 0) {
    this->Quantities.emplace_back(name);
    this->Modified();
  }
}

void vtkEddylineVortex::ClearQuantities() {
  this->Quantities.clear();
  this->Modified();
}

const char* vtkEddylineVortex::GetQuantity(int number) const {
  return number >= 0 && number < this->GetNumberOfQuantities() ? this->Quantities[number].c_str()
                                                               : nullptr;
}

std::vector<std::string> vtkEddylineVortex::GetArrayProperties() const {
  return {"Velocity", "VelocityY", "VelocityZ"};
}

int vtkEddylineVortex::GetDefaultAttribute() const {
  return vtkDataSetAttributes::VECTORS;
}

void vtkEddylineVortex::AddResults(eddyline::Differentiate& operation) const {
  for (const std::string& quantity : this->Quantities)
    operation.addQuantity(quantity, quantity);
}
