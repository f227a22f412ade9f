#include "Charts.h"

#include "Results.h"

#include <pqActiveObjects.h>
#include <pqApplicationCore.h>
#include <pqObjectBuilder.h>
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

#include <array>

namespace eddyline {
namespace {

/// Colours from Okabe and Ito's palette, which the colour-blind can tell apart.
constexpr std::array<double, 3> CurveColours[] = {
    {0, 0.45, 0.7}, {0.84, 0.37, 0}, {0, 0.62, 0.45}, {0, 0, 0}, {0.8, 0.47, 0.65}, {0.9, 0.62, 0}};

double LargestIn(vtkPVDataInformation* data, const char* array) {
  return data->GetArrayInformation(array, vtkDataObject::POINT)->GetComponentFiniteRange(0)[1];
}

/// Shell 0 and empty shells have no logarithm, so the axes get ranges that leave them out.
void ShowSpectrum(pqPipelineFilter* filter, vtkPVDataInformation* data) {
  vtkSMProxy* view =
      AddChart(filter, "Wavenumber", "k", "Spectrum", {{"Energy", "E(k)"}})->getProxy();
  SM_SCOPED_TRACE(PropertiesModified).arg("proxy", view);
  const double highest = LargestIn(data, "Wavenumber"), most = LargestIn(data, "Energy");
  const auto setLogRange = [&](const std::string& axis, double low, double high) {
    vtkSMPropertyHelper(view, (axis + "AxisUseCustomRange").c_str()).Set(1);
    vtkSMPropertyHelper(view, (axis + "AxisRangeMinimum").c_str()).Set(low);
    vtkSMPropertyHelper(view, (axis + "AxisRangeMaximum").c_str()).Set(high);
    vtkSMPropertyHelper(view, (axis + "AxisLogScale").c_str()).Set(1);
  };
  setLogRange("Bottom", highest / data->GetExtent()[1], highest);
  setLogRange("Left", most > 0 ? most * 1e-8 : 1e-8, most > 0 ? most * 2 : 1);
  view->UpdateVTKObjects();
}

/// The variables may differ in size by any factor, so the picture is stretched to a square.
void ShowJointPdf(pqPipelineFilter* filter, vtkPVDataInformation* data, const QStringList& names) {
  const vtkNew<vtkSMParaViewPipelineControllerWithRendering> controller;
  pqView* shown = pqApplicationCore::instance()->getObjectBuilder()->createView(
      pqRenderView::renderViewType(), filter->getServer());
  vtkSMViewProxy* view = shown->getViewProxy();
  controller->AssignViewToLayout(view);
  vtkSMProxy* display = controller->Show(filter->getSourceProxy(), 0, view);
  vtkSMProxy* axes = vtkSMPropertyHelper(view, "AxesGrid").GetAsProxy();
  const auto traced = [](vtkSMProxy* proxy, auto change) {
    SM_SCOPED_TRACE(PropertiesModified).arg("proxy", proxy);
    change();
    proxy->UpdateVTKObjects();
  };
  const double* bounds = data->GetBounds();
  const auto scaleOf = [&](int axis) {
    return bounds[2 * axis + 1] > bounds[2 * axis] ? 1 / (bounds[2 * axis + 1] - bounds[2 * axis])
                                                   : 1;
  };
  const double scale[] = {scaleOf(0), scaleOf(1), 1};
  traced(display, [&] {
    vtkSMPVRepresentationProxy::SafeDownCast(display)->SetRepresentationType("Surface");
    vtkSMPropertyHelper(display, "Scale").Set(scale, 3);
  });
  traced(axes, [&] {
    vtkSMPropertyHelper(axes, "Visibility").Set(1);
    vtkSMPropertyHelper(axes, "DataScale").Set(scale, 3);
    vtkSMPropertyHelper(axes, "XTitle").Set(names[0].toUtf8().data());
    vtkSMPropertyHelper(axes, "YTitle").Set(names[1].toUtf8().data());
  });
  traced(view, [&] {
    vtkSMPropertyHelper(view, "InteractionMode").Set("2D");
    vtkSMPropertyHelper(view, "CameraParallelProjection").Set(1);
    vtkSMPropertyHelper(view, "OrientationAxesVisibility").Set(0);
  });
  vtkSMPVRepresentationProxy::SetScalarColoring(display, "PDF", vtkDataObject::POINT);
  vtkSMProxy* colours = vtkSMPropertyHelper(display, "LookupTable").GetAsProxy();
  if (const double most = LargestIn(data, "PDF"); most > 0)
    traced(colours, [&] {
      vtkSMTransferFunctionProxy::RescaleTransferFunction(colours, most * 1e-5, most);
      if (vtkSMPropertyHelper(colours, "UseLogScale").GetAsInt() == 0)
        vtkSMTransferFunctionProxy::MapControlPointsToLogSpace(colours);
      vtkSMPropertyHelper(colours, "UseLogScale").Set(1);
      vtkSMPropertyHelper(colours, "AutomaticRescaleRangeMode")
          .Set(vtkSMTransferFunctionManager::NEVER);
    });
  vtkSMPVRepresentationProxy::SetScalarBarVisibility(display, view, true);
  view->Update();
  shown->resetDisplay();
}

} // namespace

pqView* AddChart(pqPipelineSource* source, const QString& across, const QString& label,
                 const QString& title, const std::vector<Curve>& curves) {
  const vtkNew<vtkSMParaViewPipelineControllerWithRendering> controller;
  pqView* view = pqApplicationCore::instance()->getObjectBuilder()->createView("XYChartView",
                                                                               source->getServer());
  controller->AssignViewToLayout(view->getViewProxy());
  vtkSMProxy* chart = controller->Show(source->getSourceProxy(), 0, view->getViewProxy());
  SM_SCOPED_TRACE(PropertiesModified).arg("proxy", chart);
  vtkSMPropertyHelper(chart, "UseIndexForXAxis").Set(0);
  vtkSMPropertyHelper(chart, "XArrayName").Set(qPrintable(across));
  vtkSMPropertyHelper series(chart, "SeriesVisibility");
  for (unsigned i = 0; i + 1 < series.GetNumberOfElements(); i += 2)
    series.Set(i + 1, "0");
  for (std::size_t i = 0; i < curves.size(); ++i) {
    const QByteArray name = curves[i].series.toUtf8();
    std::array<double, 3> colour = CurveColours[i];
    series.SetStatus(name.data(), 1);
    vtkSMPropertyHelper(chart, "SeriesLabel").SetStatus(name.data(), qPrintable(curves[i].label));
    vtkSMPropertyHelper(chart, "SeriesColor").SetStatus(name.data(), colour.data(), 3);
  }
  chart->UpdateVTKObjects();
  vtkSMPropertyHelper(view->getProxy(), "ChartTitle").Set(qPrintable(title));
  vtkSMPropertyHelper(view->getProxy(), "BottomAxisTitle").Set(label.toUtf8().data());
  view->getProxy()->UpdateVTKObjects();
  view->render();
  return view;
}

QStringList VariablesOf(pqPipelineFilter* filter) {
  vtkSMProxy* proxy = filter->getProxy();
  QStringList names;
  if (proxy->GetProperty("AverageAxes"))
    names << "Wavenumber";
  if (IsAverage(proxy) && vtkSMPropertyHelper(proxy, "KeepGrid").GetAsInt() == 0)
    for (unsigned i = 0; i < vtkSMPropertyHelper(proxy, "BinBy").GetNumberOfElements(); ++i)
      names << vtkSMPropertyHelper(proxy, "BinBy").GetAsString(i);
  return names;
}

bool ShowVariables(pqPipelineFilter* filter, pqView* previous) {
  const bool isBinned = IsAverage(filter->getProxy());
  const QStringList names = VariablesOf(filter);
  filter->updatePipeline();
  vtkPVDataInformation* data = filter->getOutputPort(0)->getDataInformation();
  if (!data->GetArrayInformation(isBinned ? "PDF" : "Energy", vtkDataObject::POINT))
    return false;
  if (previous) {
    const vtkNew<vtkSMParaViewPipelineControllerWithRendering> controller;
    pqOutputPort* input = filter->getAnyInput();
    controller->Hide(filter->getSourceProxy(), 0, previous->getViewProxy());
    controller->Show(input->getSourceProxy(), input->getPortNumber(), previous->getViewProxy());
    vtkNew<vtkSMTransferFunctionManager>()->UpdateScalarBars(
        previous->getProxy(), vtkSMTransferFunctionManager::HIDE_UNUSED_SCALAR_BARS);
    previous->render();
  }
  if (!isBinned)
    ShowSpectrum(filter, data);
  else if (names.size() == 1)
    AddChart(filter, "X", names[0], "Distribution", {{"PDF", "PDF"}});
  else
    ShowJointPdf(filter, data, names);
  return true;
}

} // namespace eddyline
