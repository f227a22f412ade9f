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
  for (const int association : {vtkDataObject::POINT, vtkDataObject::CELL}) {
    vtkPVDataSetAttributesInformation* list = data->GetAttributeInformation(association);
    for (int i = 0; i < list->GetNumberOfArrays(); ++i)
      if (vtkPVArrayInformation* array = list->GetArrayInformation(i); array && array->GetName())
        arrays.push_back({array->GetName(), array->GetNumberOfComponents(),
                          association == vtkDataObject::CELL,
                          array == list->GetAttributeInformation(vtkDataSetAttributes::VECTORS)});
  }
  return eddyline::guessVelocity(arrays, trust);
}

int vtkSMEddylineVelocityDomain::SetDefaultValues(vtkSMProperty* property, bool unchecked) {
  const eddyline::VelocityArrays guess =
      Guess(this->GetInputDataInformation("Input"), eddyline::Trust::ActiveVectors);
  if (guess.names.size() != 1)
    return 0;
  vtkSMPropertyHelper velocity(property);
  velocity.SetUseUnchecked(unchecked);
  velocity.SetInputArrayToProcess(guess.cells ? vtkDataObject::CELL : vtkDataObject::POINT,
                                  guess.names[0].c_str());
  return 1;
}
