#include "pqEddylineTableGuide.h"

#include <pqActiveObjects.h>
#include <pqDataRepresentation.h>
#include <pqOutputPort.h>
#include <pqPipelineFilter.h>
#include <pqRenderView.h>
#include <vtkNew.h>
#include <vtkSMPVRepresentationProxy.h>
#include <vtkSMParaViewPipelineControllerWithRendering.h>
#include <vtkSMPropertyHelper.h>
#include <vtkSMTransferFunctionManager.h>
#include <vtkSMViewProxy.h>

#include <utility>

namespace {

constexpr int TablePort = 0, LabelsPort = 1;

} // namespace

pqEddylineTableGuide::pqEddylineTableGuide(pqPipelineFilter* table)
    : QObject(table), Table(table),
      View(qobject_cast<pqRenderView*>(pqActiveObjects::instance().activeView())) {
  for (pqView* view : table->getAnyInput()->getViews())
    if (!this->View)
      this->View = qobject_cast<pqRenderView*>(view);
  this->rememberInput();
}

void pqEddylineTableGuide::arrangeViews() {
  const bool first = !std::exchange(this->Applied, true);
  const bool hasLabels =
      vtkSMPropertyHelper(this->Table->getProxy(), "ComputeLabels").GetAsInt() != 0;
  if (std::exchange(this->HasLabels, hasLabels) == hasLabels && !first)
    return;

  const vtkNew<vtkSMParaViewPipelineControllerWithRendering> controller;
  vtkSMSourceProxy* table = this->Table->getSourceProxy();
  for (pqView* view : this->Table->getOutputPort(LabelsPort)->getViews())
    if (first && view->getViewType() == "SpreadSheetView") // The labels have ousted the table.
      controller->Show(table, TablePort, view->getViewProxy());
  if (!this->View)
    return;

  vtkSMViewProxy* view = this->View->getViewProxy();
  if (hasLabels) {
    if (!first)
      this->rememberInput();
    pqOutputPort* input = this->Table->getAnyInput();
    controller->Show(table, LabelsPort, view);
    controller->Hide(input->getSourceProxy(), input->getPortNumber(), view);
  } else {
    controller->Hide(table, LabelsPort, view);
    this->restoreInput();
  }
  if (first) // The next filter would else be shown in the spreadsheet.
    pqActiveObjects::instance().setActiveView(this->View);
  this->View->render();
}

void pqEddylineTableGuide::rememberInput() {
  pqDataRepresentation* display =
      this->View ? this->Table->getAnyInput()->getRepresentation(this->View) : nullptr;
  this->InputWasShown = display && display->isVisible();
  this->LegendWasShown = this->InputWasShown && vtkSMPVRepresentationProxy::IsScalarBarVisible(
                                                    display->getProxy(), this->View->getProxy());
}

void pqEddylineTableGuide::restoreInput() {
  vtkSMViewProxy* view = this->View->getViewProxy();
  vtkNew<vtkSMTransferFunctionManager>()->UpdateScalarBars(
      view, vtkSMTransferFunctionManager::HIDE_UNUSED_SCALAR_BARS);
  if (!this->InputWasShown)
    return;
  pqOutputPort* input = this->Table->getAnyInput();
  vtkSMProxy* display = vtkNew<vtkSMParaViewPipelineControllerWithRendering>()->Show(
      input->getSourceProxy(), input->getPortNumber(), view);
  if (this->LegendWasShown)
    vtkSMPVRepresentationProxy::SetScalarBarVisibility(display, view, true);
}
