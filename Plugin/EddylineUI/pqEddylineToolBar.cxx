#include "pqEddylineToolBar.h"

#include "Profiles.h"
#include "Results.h"
#include "pqEddylineFilterGuide.h"

#include <pqActiveObjects.h>
#include <pqApplicationCore.h>
#include <pqObjectBuilder.h>
#include <pqOutputPort.h>
#include <pqPipelineSource.h>
#include <pqRenderView.h>
#include <pqServer.h>
#include <pqUndoStack.h>
#include <vtkNew.h>
#include <vtkPVDataInformation.h>
#include <vtkSMParaViewPipelineControllerWithRendering.h>
#include <vtkSMPropertyHelper.h>
#include <vtkSMSessionProxyManager.h>
#include <vtkSMSourceProxy.h>
#include <vtkSMTrace.h>
#include <vtkSMViewProxy.h>

#include <QAction>

namespace {

/// Why a button of the toolbar cannot be used on `port`; empty if it can.
QString WhyNot(pqOutputPort* port, bool needsGrid) {
  if (!port || port->getSource()->modifiedState() == pqProxy::UNINITIALIZED)
    return "Select a source, and apply it.";
  if (!port->getServer()->proxyManager()->HasDefinition("filters", eddyline::SurfaceFilter))
    return "Load the plugin Eddyline, also on the server.";
  vtkPVDataInformation* data = port->getDataInformation();
  if (needsGrid && !data->HasDataSetType("vtkImageData") &&
      !data->HasDataSetType("vtkRectilinearGrid") && !data->HasDataSetType("vtkStructuredGrid"))
    return "The source has no structured grid. On a mesh, use Plot Over Line.";
  if (eddyline::VelocityAt(port).names.empty())
    return "No array of the source looks like a velocity. Use Filters > Eddyline to choose one.";
  return {};
}

} // namespace

pqEddylineToolBar::pqEddylineToolBar(QWidget* parent) : QToolBar("Eddyline", parent) {
  this->setObjectName("EddylineToolBar");
  this->addAction(QIcon(":/Eddyline/VortexSurface"), "Show Vortices", this,
                  &pqEddylineToolBar::showVortices)
      ->setObjectName("ShowVortices");
  this->addAction(QIcon(":/Eddyline/Average"), "Plot Profiles", this,
                  [] {
                    if (pqOutputPort* port = pqActiveObjects::instance().activePort();
                        WhyNot(port, true).isEmpty())
                      eddyline::PlotProfiles(port);
                  })
      ->setObjectName("PlotProfiles");
  const pqActiveObjects* active = &pqActiveObjects::instance();
  connect(active, &pqActiveObjects::portChanged, this, &pqEddylineToolBar::updateAction,
          Qt::QueuedConnection);
  connect(active, &pqActiveObjects::dataUpdated, this, &pqEddylineToolBar::updateAction,
          Qt::QueuedConnection);
  this->updateAction();
  pqEddylineFilterGuide::install(this);
}

void pqEddylineToolBar::updateAction() {
  for (QAction* action : this->actions()) {
    const QString reason =
        WhyNot(pqActiveObjects::instance().activePort(), action->objectName() == "PlotProfiles");
    action->setEnabled(reason.isEmpty());
    action->setToolTip(reason.isEmpty() ? action->text() : action->text() + ": " + reason);
  }
}

void pqEddylineToolBar::showVortices() {
  pqOutputPort* port = pqActiveObjects::instance().activePort();
  if (!WhyNot(port, false).isEmpty())
    return;
  pqObjectBuilder* builder = pqApplicationCore::instance()->getObjectBuilder();
  vtkNew<vtkSMParaViewPipelineControllerWithRendering> controller;

  BEGIN_UNDO_SET("Show Vortices");
  pqPipelineSource* surface = builder->createFilter("filters", eddyline::SurfaceFilter,
                                                    port->getSource(), port->getPortNumber());
  vtkSMSourceProxy* proxy = surface->getSourceProxy();
  {
    SM_SCOPED_TRACE(PropertiesModified).arg("proxy", proxy);
    vtkSMPropertyHelper(proxy, "IsovalueMode").Set("Standard Deviations");
    proxy->UpdateVTKObjects();
  }

  pqView* view = qobject_cast<pqRenderView*>(pqActiveObjects::instance().activeView());
  if (!view) {
    view = builder->createView(pqRenderView::renderViewType(), port->getServer());
    controller->AssignViewToLayout(view->getViewProxy());
    pqActiveObjects::instance().setActiveView(view);
  }
  controller->Show(proxy, 0, view->getViewProxy());
  controller->Hide(port->getSourceProxy(), port->getPortNumber(), view->getViewProxy());
  // The filter's guide then sets up the display.
  eddyline::MarkApplied(surface);
  END_UNDO_SET();
}
