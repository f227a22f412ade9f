#include "Display.h"

#include "Results.h"

#include <pqDataRepresentation.h>
#include <pqOutputPort.h>
#include <pqPipelineFilter.h>
#include <pqRenderView.h>
#include <vtkDataObject.h>
#include <vtkNew.h>
#include <vtkPVDataInformation.h>
#include <vtkSMPVRepresentationProxy.h>
#include <vtkSMParaViewPipelineControllerWithRendering.h>
#include <vtkSMPropertyHelper.h>
#include <vtkSMSourceProxy.h>
#include <vtkSMTrace.h>
#include <vtkSMTransferFunctionManager.h>
#include <vtkSMViewProxy.h>

namespace eddyline {
namespace {

using Display = vtkSMPVRepresentationProxy;

/// The least number of cells along an axis.
int Thickness(vtkPVDataInformation* data) {
  const int* extent = data->GetExtent();
  return std::min({extent[1] - extent[0], extent[3] - extent[2], extent[5] - extent[4]});
}

/// An outline shows no values. An image becomes a slice, since its faces tell little of the inside.
void ReplaceOutline(vtkSMProxy* display) {
  if (qstrcmp(vtkSMPropertyHelper(display, "Representation").GetAsString(), "Outline") != 0)
    return;
  vtkSMPropertyHelper input(display, "Input");
  vtkPVDataInformation* data =
      vtkSMSourceProxy::SafeDownCast(input.GetAsProxy())->GetDataInformation(input.GetOutputPort());
  const bool isImage = !data->IsCompositeDataSet() && data->DataSetTypeIsA("vtkImageData");
  Display::SafeDownCast(display)->SetRepresentationType(isImage ? "Slice" : "Surface");
}

void ColourBy(vtkSMProxy* display, const char* array, int association) {
  ReplaceOutline(display);
  Display::SetScalarColoring(display, array, association);
  Display::RescaleTransferFunctionToDataRange(display, false, false);
}

/// Hiding comes first, so that the new colour bar can take the place of the old.
void ShowColourBar(vtkSMProxy* display, vtkSMViewProxy* view) {
  vtkNew<vtkSMTransferFunctionManager>()->UpdateScalarBars(
      view, vtkSMTransferFunctionManager::HIDE_UNUSED_SCALAR_BARS);
  Display::SetScalarBarVisibility(display, view, true);
}

/// Thick black lines, over the input in colour.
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
  if (!Display::GetUsingScalarColoring(plane))
    ColourBy(plane,
             vtkSMPropertyHelper(filter->getProxy(), ArrayPropertyOf(filter->getProxy()))
                 .GetInputArrayNameToProcess(),
             AssociationOf(filter->getProxy()));
  ShowColourBar(plane, view);
  if (Thickness(input->getDataInformation()) > 0) // The lines run inside a layer of cells.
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
    const int oneLayer = association == vtkDataObject::CELL ? 1 : 0;
    if (first && Thickness(filter->getAnyInput()->getDataInformation()) <= oneLayer) {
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
