#include "vtkEddylineVortexTable.h"

#include "Front/Properties.h"

#include <vtkDataObject.h>
#include <vtkInformation.h>
#include <vtkObjectFactory.h>

vtkStandardNewMacro(vtkEddylineVortexTable);

vtkEddylineVortexTable::vtkEddylineVortexTable() {
  this->SetNumberOfOutputPorts(2);
  this->IsovalueMode = STANDARD_DEVIATIONS;
}

int vtkEddylineVortexTable::FillOutputPortInformation(int port, vtkInformation* info) {
  info->Set(vtkDataObject::DATA_TYPE_NAME(), port == 0 ? "vtkTable" : "vtkDataObject");
  return 1;
}

void vtkEddylineVortexTable::Describe(eddyline::Properties& properties) {
  this->Superclass::Describe(properties);
  properties.filter = "EddylineVortexTable";
  properties.given.erase("Quantities");
  properties.set("MinimumSamples", this->MinimumSamples);
  properties.set("ComputeLabels", this->ComputeLabels);
}
