#include "Profiles.h"

#include "Results.h"

#include <pqActiveObjects.h>
#include <pqApplicationCore.h>
#include <pqObjectBuilder.h>
#include <pqOutputPort.h>
#include <pqPipelineSource.h>
#include <pqProxyModifiedStateUndoElement.h>
#include <pqUndoStack.h>
#include <pqView.h>
#include <vtkNew.h>
#include <vtkPVDataInformation.h>
#include <vtkSMParaViewPipelineControllerWithRendering.h>
#include <vtkSMPropertyHelper.h>
#include <vtkSMSourceProxy.h>
#include <vtkSMTrace.h>
#include <vtkSMViewProxy.h>

#include <QRegularExpression>

#include <algorithm>
#include <cmath>

namespace eddyline {
namespace {

int ShortestAxis(vtkPVDataInformation* data) {
  const double* bounds = data->GetBounds();
  const int* extent = data->GetExtent();
  const auto length = [&](int axis) { // One layer of cells is no direction to plot along.
    const bool isFlat =
        bounds[2 * axis + 1] == bounds[2 * axis] || extent[2 * axis + 1] - extent[2 * axis] == 1;
    return isFlat ? HUGE_VAL : bounds[2 * axis + 1] - bounds[2 * axis];
  };
  const int axes[] = {1, 2, 0};
  return *std::min_element(axes, axes + 3, [&](int a, int b) { return length(a) < length(b); });
}

/// Of the series whose names match.
void AddChart(pqPipelineSource* source, const QString& across, const QString& title,
              const QRegularExpression& wanted) {
  const vtkNew<vtkSMParaViewPipelineControllerWithRendering> controller;
  pqView* view = pqApplicationCore::instance()->getObjectBuilder()->createView("XYChartView",
                                                                               source->getServer());
  controller->AssignViewToLayout(view->getViewProxy());
  vtkSMProxy* chart = controller->Show(source->getSourceProxy(), 0, view->getViewProxy());
  SM_SCOPED_TRACE(PropertiesModified).arg("proxy", chart);
  vtkSMPropertyHelper(chart, "UseIndexForXAxis").Set(0);
  vtkSMPropertyHelper(chart, "XArrayName").Set(qPrintable("PointLocations_" + across));
  vtkSMPropertyHelper series(chart, "SeriesVisibility");
  for (unsigned i = 0; i + 1 < series.GetNumberOfElements(); i += 2)
    series.Set(i + 1, wanted.match(series.GetAsString(i)).hasMatch() ? "1" : "0");
  chart->UpdateVTKObjects();
  vtkSMPropertyHelper(view->getProxy(), "ChartTitle").Set(qPrintable(title));
  vtkSMPropertyHelper(view->getProxy(), "BottomAxisTitle").Set(qPrintable(across.toLower()));
  view->getProxy()->UpdateVTKObjects();
  view->render();
}

} // namespace

void MarkApplied(pqPipelineSource* filter) {
  filter->setModifiedState(pqProxy::UNMODIFIED);
  const vtkNew<pqProxyModifiedStateUndoElement> applied;
  applied->SetSession(filter->getProxy()->GetSession());
  applied->MadeUnmodified(filter);
  ADD_UNDO_ELEM(applied);
}

void PlotProfiles(pqOutputPort* port) {
  pqObjectBuilder* builder = pqApplicationCore::instance()->getObjectBuilder();
  const int across = ShortestAxis(port->getDataInformation());
  const std::vector<std::string> arrays = VelocityAt(port).names;
  BEGIN_UNDO_SET("Plot Profiles");
  pqPipelineSource* average =
      builder->createFilter("filters", "EddylineAverage", port->getSource(), port->getPortNumber());
  vtkSMProxy* proxy = average->getProxy();
  {
    SM_SCOPED_TRACE(PropertiesModified).arg("proxy", proxy);
    for (unsigned i = 0; i < arrays.size(); ++i)
      vtkSMPropertyHelper(proxy, "Arrays").Set(i, arrays[i].c_str());
    for (int axis = 0; axis < 3; ++axis)
      vtkSMPropertyHelper(proxy, "Axes").Set(axis, axis != across ? 1 : 0);
    vtkSMPropertyHelper(proxy, "OverTime").Set(1);
    proxy->UpdateVTKObjects();
  }
  MarkApplied(average);
  // A chart does not get the coordinates of a rectilinear grid.
  pqPipelineSource* located = builder->createFilter("filters", "AppendLocationAttributes", average);
  MarkApplied(located);
  AddChart(located, QChar('X' + across), "Mean velocity", QRegularExpression(" Mean(_[XYZ])?$"));
  AddChart(located, QChar('X' + across), "Reynolds stresses",
           QRegularExpression(" Covariance(_(XX|YY|ZZ|XY|XZ|YZ))?$"));
  END_UNDO_SET();
}

} // namespace eddyline
