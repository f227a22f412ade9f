#include "Display.h"

#include "Results.h"
#include "Shape.h"

#include <pqDataRepresentation.h>
#include <pqOutputPort.h>
#include <pqPipelineFilter.h>
#include <pqRenderView.h>
#include <vtkDataObject.h>
#include <vtkNew.h>
#include <vtkPVArrayInformation.h>
#include <vtkPVDataInformation.h>
#include <vtkSMPVRepresentationProxy.h>
#include <vtkSMParaViewPipelineControllerWithRendering.h>
#include <vtkSMPropertyHelper.h>
#include <vtkSMSourceProxy.h>
#include <vtkSMTrace.h>
#include <vtkSMTransferFunctionManager.h>
#include <vtkSMTransferFunctionProxy.h>
#include <vtkSMViewProxy.h>

namespace eddyline {
namespace {

using Display = vtkSMPVRepresentationProxy;

vtkPVDataInformation* DataShownBy(vtkSMProxy* display) {
  const vtkSMPropertyHelper input(display, "Input");
  return vtkSMSourceProxy::SafeDownCast(input.GetAsProxy())
      ->GetDataInformation(input.GetOutputPort());
}

/// The largest absolute value of a component; 0 if it has no finite values.
double LargestOf(vtkPVArrayInformation* array, int component) {
  const double* range = array->GetComponentFiniteRange(component);
  return std::max({-range[0], range[1], 0.0});
}

/// Whether a vector is a vorticity, by its name or by having no other component than the `normal`.
bool IsRotation(vtkPVArrayInformation* vector, std::optional<int> normal) {
  return QString(vector->GetName()).contains("vorticity", Qt::CaseInsensitive) ||
         (normal && LargestOf(vector, (*normal + 1) % 3) == 0 &&
          LargestOf(vector, (*normal + 2) % 3) == 0);
}

/// Replaces an outline, which shows no values. An image becomes a slice: its faces tell little.
void ReplaceOutline(vtkSMProxy* display) {
  if (qstrcmp(vtkSMPropertyHelper(display, "Representation").GetAsString(), "Outline") != 0)
    return;
  vtkPVDataInformation* data = DataShownBy(display);
  const bool isImage = !data->IsCompositeDataSet() && data->DataSetTypeIsA("vtkImageData");
  Display::SafeDownCast(display)->SetRepresentationType(isImage ? "Slice" : "Surface");
}

/// Colours a display by an array. On a plane, a vorticity shows the sense of rotation: its normal
/// component gets colours that are centred on 0.
void ColourBy(vtkSMProxy* display, const char* name, int association) {
  ReplaceOutline(display);
  vtkPVDataInformation* data = DataShownBy(display);
  vtkPVArrayInformation* array = data->GetArrayInformation(name, association);
  const std::optional<int> normal = FlatAxisOf(data, association);
  const bool isRotation = array && array->GetNumberOfComponents() == 3 && IsRotation(array, normal);
  const double largest = isRotation && normal ? LargestOf(array, *normal) : 0;
  constexpr int magnitude = -1;
  if (isRotation) // Arrays of one name share a colour map, which a plane may have left signed.
    Display::SetScalarColoring(display, name, association, largest > 0 ? *normal : magnitude);
  else
    Display::SetScalarColoring(display, name, association);
  Display::RescaleTransferFunctionToDataRange(display, false, false);

  vtkSMProxy* colours = vtkSMPropertyHelper(display, "LookupTable").GetAsProxy();
  if (largest > 0 && vtkSMPropertyHelper(colours, "AutomaticRescaleRangeMode").GetAsInt() !=
                         vtkSMTransferFunctionManager::NEVER)
    for (const char* map : {"LookupTable", "ScalarOpacityFunction"})
      vtkSMTransferFunctionProxy::RescaleTransferFunction(
          vtkSMPropertyHelper(display, map, true).GetAsProxy(), -largest, largest);
}

/// Unused colour bars are hidden first, so that the new bar can take the place of the old.
void ShowColourBar(vtkSMProxy* display, vtkSMViewProxy* view) {
  vtkNew<vtkSMTransferFunctionManager>()->UpdateScalarBars(
      view, vtkSMTransferFunctionManager::HIDE_UNUSED_SCALAR_BARS);
  Display::SetScalarBarVisibility(display, view, true);
}

/// Shows a filter's contour lines thick and black, over its input in colour.
void ShowOverInput(pqPipelineFilter* filter, vtkSMProxy* lines, vtkSMViewProxy* view) {
  {
    SM_SCOPED_TRACE(PropertiesModified).arg("proxy", lines);
    const double black[] = {0, 0, 0};
    Display::SetScalarColoring(lines, nullptr, vtkDataObject::POINT);
    vtkSMPropertyHelper(lines, "AmbientColor").Set(black, 3);
    vtkSMPropertyHelper(lines, "DiffuseColor").Set(black, 3);
    vtkSMPropertyHelper(lines, "LineWidth").Set(3);
    lines->UpdateVTKObjects();
  }

  pqOutputPort* input = filter->getAnyInput();
  vtkSMProxy* plane = vtkNew<vtkSMParaViewPipelineControllerWithRendering>()->Show(
      input->getSourceProxy(), input->getPortNumber(), view);
  SM_SCOPED_TRACE(PropertiesModified).arg("proxy", plane);
  ReplaceOutline(plane);
  const VelocityArrays guess = VelocityAt(input);
  const std::string chosen = ArrayIn(filter->getProxy(), ArrayPropertyOf(filter->getProxy()));
  if (!Display::GetUsingScalarColoring(plane) && !chosen.empty())
    ColourBy(plane, chosen.c_str(), AssociationOf(filter->getProxy()));
  else if (!Display::GetUsingScalarColoring(plane) && !guess.names.empty())
    ColourBy(plane, guess.names[0].c_str(), AssociationOf(guess));
  ShowColourBar(plane, view);
  if (!FlatAxisOf(input->getDataInformation(), vtkDataObject::POINT)) // The lines run inside cells.
    vtkSMPropertyHelper(plane, "Opacity").Set(0.5);
  plane->UpdateVTKObjects();
}

} // namespace

bool ShowResult(pqPipelineFilter* filter, const QString& array, pqView* view, bool first) {
  pqDataRepresentation* shown =
      filter->getRepresentation(filter->getNumberOfOutputPorts() - 1, view);
  if (!qobject_cast<pqRenderView*>(view) || !shown || !shown->isVisible())
    return false;
  vtkSMProxy* display = shown->getProxy();
  vtkSMViewProxy* viewProxy = view->getViewProxy();
  viewProxy->Update();
  view->render(); // This only asks for a render, which happens after the changes below.

  int association = AssociationOf(filter->getProxy());
  if (filter->getProxy()->GetProperty("ComputeNormals")) {
    if (first && FlatAxisOf(filter->getAnyInput()->getDataInformation(), association)) {
      ShowOverInput(filter, display, viewProxy);
      return true;
    }
    association = vtkDataObject::POINT;
  }
  const QByteArray name = array.toUtf8();
  if (!shown->getInputDataInformation()->GetArrayInformation(name.data(), association))
    return false;
  ColourBy(display, name.data(), association);
  ShowColourBar(display, viewProxy);
  return true;
}

} // namespace eddyline
