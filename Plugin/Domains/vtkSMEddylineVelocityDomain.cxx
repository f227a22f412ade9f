#include "vtkSMEddylineVelocityDomain.h"

#include <vtkDataObject.h>
#include <vtkDataSetAttributes.h>
#include <vtkObjectFactory.h>
#include <vtkPVArrayInformation.h>
#include <vtkPVDataInformation.h>
#include <vtkPVDataSetAttributesInformation.h>
#include <vtkSMProperty.h>
#include <vtkSMPropertyHelper.h>
#include <vtkSMProxy.h>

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
  // Without a guess, as when the input has not run yet, the VTK filter guesses once it has data.
  if (guess.names.empty())
    return 0;

  vtkSMProxy* proxy = property->GetParent();
  const auto choose = [&](const char* name, std::size_t component) {
    vtkSMPropertyHelper helper(proxy, name);
    helper.SetUseUnchecked(unchecked);
    helper.SetInputArrayToProcess(guess.cells ? vtkDataObject::CELL : vtkDataObject::POINT,
                                  guess.names[component].c_str());
  };
  if (property == proxy->GetProperty("Velocity")) {
    choose("Velocity", 0);
    return 1;
  }

  vtkSMPropertyHelper first(proxy, "Velocity");
  first.SetUseUnchecked(unchecked);
  const char* chosen = first.GetInputArrayNameToProcess();
  if (guess.names.size() == 1 || !chosen || guess.names[0] != chosen)
    return 0;
  choose("VelocityY", 1);
  if (guess.names.size() == 3)
    choose("VelocityZ", 2);
  return 1;
}
