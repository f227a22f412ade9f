#include "vtkEddylineVortex.h"

#include "Engine/Differentiate.h"

#include <vtkDataSetAttributes.h>
#include <vtkObjectFactory.h>

vtkStandardNewMacro(vtkEddylineVortex);

void vtkEddylineVortex::SetQuantityStatus(const char* name, int wanted) {
  const auto found = std::find(this->Quantities.begin(), this->Quantities.end(), name ? name : "");
  if (!name || (found != this->Quantities.end()) == (wanted != 0))
    return;
  if (wanted)
    this->Quantities.emplace_back(name);
  else
    this->Quantities.erase(found);
  this->Modified();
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
