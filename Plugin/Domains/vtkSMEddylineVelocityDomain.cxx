#include "vtkSMEddylineVelocityDomain.h"

#include <vtkDataObject.h>
#include <vtkDataSetAttributes.h>
#include <vtkObjectFactory.h>
#include <vtkPVArrayInformation.h>
#include <vtkPVDataInformation.h>
#include <vtkPVDataSetAttributesInformation.h>
#include <vtkSMProperty.h>
#include <vtkSMPropertyHelper.h>

vtkStandardNewMacro(vtkSMEddylineVelocityDomain);

eddyline::VelocityArrays vtkSMEddylineVelocityDomain::Guess(vtkPVDataInformation* data,
                                                            eddyline::Trust trust) {
  if (!data)
    return {};
  std::vector<eddyline::ArrayDescription> arrays;
  for (const int association : {vtkDataObject::POINT, vtkDataObject::CELL, vtkDataObject::ROW}) {
    vtkPVDataSetAttributesInformation* list = data->GetAttributeInformation(association);
    for (int i = 0; i < list->GetNumberOfArrays(); ++i)
      if (vtkPVArrayInformation* array = list->GetArrayInformation(i); array && array->GetName())
        arrays.push_back({array->GetName(), array->GetNumberOfComponents(),
                          association == vtkDataObject::CELL,
                          array == list->GetAttributeInformation(vtkDataSetAttributes::VECTORS)});
  }
  eddyline::VelocityArrays guess = eddyline::guessVelocity(arrays, trust);
  guess.isOnBoth =
      !guess.names.empty() &&
      (data->HasDataSetType("vtkUnstructuredGrid") || data->HasDataSetType("vtkPolyData")) &&
      data->GetArrayInformation(guess.names[0].c_str(),
                                guess.cells ? vtkDataObject::POINT : vtkDataObject::CELL);
  guess.cells = guess.cells || guess.isOnBoth;
  const bool mayBePositions = data->GetDataSetType() == VTK_TABLE && !guess.names.empty() &&
                              eddyline::velocityLikeness(guess.names[0]) == 0;
  return mayBePositions ? eddyline::VelocityArrays{} : guess;
}

int vtkSMEddylineVelocityDomain::AssociationIn(vtkPVDataInformation* data,
                                               const eddyline::VelocityArrays& velocity) {
  return data->GetDataSetType() == VTK_TABLE ? vtkDataObject::ROW
         : velocity.cells                    ? vtkDataObject::CELL
                                             : vtkDataObject::POINT;
}

int vtkSMEddylineVelocityDomain::SetDefaultValues(vtkSMProperty* property, bool unchecked) {
  vtkPVDataInformation* data = this->GetInputDataInformation("Input");
  const eddyline::VelocityArrays guess = Guess(data, eddyline::Trust::ActiveVectors);
  if (guess.names.size() != 1 || guess.isOnBoth)
    return 0;
  vtkSMPropertyHelper velocity(property);
  velocity.SetUseUnchecked(unchecked);
  velocity.SetInputArrayToProcess(AssociationIn(data, guess), guess.names[0].c_str());
  return 1;
}
