#include "pqEddylineFilterGuide.h"

#include "Charts.h"
#include "Defaults.h"
#include "Display.h"
#include "Results.h"
#include "pqEddylineMaskGuide.h"
#include "pqEddylineTableGuide.h"

#include <pqActiveObjects.h>
#include <pqApplicationCore.h>
#include <pqObjectBuilder.h>
#include <pqOutputPort.h>
#include <pqPipelineFilter.h>
#include <pqRenderView.h>
#include <pqServerManagerModel.h>
#include <vtkSMPropertyHelper.h>
#include <vtkSMProxy.h>

namespace {

/// The association and the name of the filter's input array, in one string for comparing.
QString InputArrayOf(vtkSMProxy* filter) {
  if (!eddyline::ArrayPropertyOf(filter))
    return {};
  const vtkSMPropertyHelper array(filter, eddyline::ArrayPropertyOf(filter));
  return QString::number(array.GetInputArrayAssociation()) + array.GetInputArrayNameToProcess();
}

} // namespace

void pqEddylineFilterGuide::install(QObject* owner) {
  pqApplicationCore* core = pqApplicationCore::instance();
  connect(core->getServerManagerModel(), &pqServerManagerModel::sourceAdded, owner,
          [](pqPipelineSource* source) {
            auto* filter = qobject_cast<pqPipelineFilter*>(source);
            if (filter && eddyline::IsEddylineFilter(filter->getProxy())) {
              new pqEddylineFilterGuide(filter);
              new pqEddylineMaskGuide(filter);
            }
          });
  // Only filters from menus and buttons go through the builder, so only they get defaults.
  connect(core->getObjectBuilder(), &pqObjectBuilder::filterCreated, owner,
          [](pqPipelineSource* filter) {
            if (auto* guide = filter->findChild<pqEddylineFilterGuide*>())
              guide->start();
          });
}

pqEddylineFilterGuide::pqEddylineFilterGuide(pqPipelineFilter* filter)
    : QObject(filter), Filter(filter), Results(eddyline::ResultsOf(filter->getProxy())),
      InputArray(InputArrayOf(filter->getProxy())), Variables(eddyline::VariablesOf(filter)) {
  connect(filter, &pqProxy::modifiedStateChanged, this, &pqEddylineFilterGuide::showNewResult);
}

void pqEddylineFilterGuide::start() {
  this->Placed = true;
  this->Results.clear();
  this->Variables.clear();
  QStringList inputResults;
  pqPipelineSource* before = this->Filter->getAnyInput()->getSource();
  if (auto* guide = before->findChild<pqEddylineFilterGuide*>())
    inputResults << guide->mainResult() << eddyline::ResultsOf(before->getProxy());
  eddyline::SetDefaults(this->Filter, inputResults);
  if (this->Filter->getProxy()->GetProperty("ComputeLabels"))
    new pqEddylineTableGuide(this->Filter);
}

void pqEddylineFilterGuide::showNewResult() {
  if (this->Filter->modifiedState() != pqProxy::UNMODIFIED)
    return;
  if (auto* table = this->Filter->findChild<pqEddylineTableGuide*>())
    table->arrangeViews();
  if (const QStringList variables = eddyline::VariablesOf(this->Filter); !variables.empty()) {
    if (variables != this->Variables &&
        eddyline::ShowVariables(this->Filter, pqActiveObjects::instance().activeView()))
      this->Variables = variables;
    return;
  }
  const QStringList results = eddyline::ResultsOf(this->Filter->getProxy());
  const QString inputArray = InputArrayOf(this->Filter->getProxy());
  const auto added = std::find_if(results.begin(), results.end(), [&](const QString& name) {
    return !this->Results.contains(name);
  });
  const bool lostNewest = !this->Newest.isEmpty() && !results.contains(this->Newest);
  if (!results.empty() &&
      (added != results.end() || lostNewest || inputArray != this->InputArray)) {
    const QString next = added != results.end() ? *added : this->mainResult();
    pqView* view = pqActiveObjects::instance().activeView();
    if (this->Filter->getNumberOfOutputPorts() > 1) // The table's own view may be the active one.
      for (pqView* other : this->Filter->getOutputPort(1)->getViews())
        view = qobject_cast<pqRenderView*>(other) ? other : view;
    if (!eddyline::ShowResult(this->Filter, next, view, this->Placed))
      return; // The run failed, or the filter is hidden. The next Apply tries again.
    this->Newest = next;
    this->Placed = false;
  }
  this->Results = results;
  this->InputArray = inputArray;
}

QString pqEddylineFilterGuide::mainResult() const {
  const QStringList results = eddyline::ResultsOf(this->Filter->getProxy());
  return results.contains(this->Newest) ? this->Newest : results.value(0);
}
