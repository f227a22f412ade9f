#include "pqEddylineFilterGuide.h"

#include "Display.h"
#include "Results.h"

#include <pqActiveObjects.h>
#include <pqApplicationCore.h>
#include <pqObjectBuilder.h>
#include <pqOutputPort.h>
#include <pqPipelineFilter.h>
#include <pqServerManagerModel.h>
#include <vtkSMPropertyHelper.h>
#include <vtkSMProxy.h>
#include <vtkSMTrace.h>

namespace {

/// The association and the name in one string, to compare.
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
            if (filter && eddyline::HasResultsToShow(filter->getProxy()))
              new pqEddylineFilterGuide(filter);
          });
  // Only menus and buttons go through the builder.
  connect(core->getObjectBuilder(), &pqObjectBuilder::filterCreated, owner,
          [](pqPipelineSource* filter) {
            if (auto* guide = filter->findChild<pqEddylineFilterGuide*>())
              guide->chooseArray();
          });
}

pqEddylineFilterGuide::pqEddylineFilterGuide(pqPipelineFilter* filter)
    : QObject(filter), Filter(filter), Results(eddyline::ResultsOf(filter->getProxy())),
      InputArray(InputArrayOf(filter->getProxy())) {
  connect(filter, &pqProxy::modifiedStateChanged, this, &pqEddylineFilterGuide::showNewResult);
}

void pqEddylineFilterGuide::chooseArray() {
  this->Placed = true;
  this->Results.clear();
  vtkSMProxy* proxy = this->Filter->getProxy();
  pqOutputPort* input = this->Filter->getAnyInput();
  SM_SCOPED_TRACE(PropertiesModified).arg("proxy", proxy);
  if (proxy->GetProperty("Velocity")) {
    eddyline::SetVelocity(proxy, eddyline::VelocityAt(input));
  } else if (auto* upstream = input->getSource()->findChild<pqEddylineFilterGuide*>()) {
    if (const QByteArray result = upstream->mainResult().toUtf8();
        !result.isEmpty() && eddyline::ArrayPropertyOf(proxy))
      vtkSMPropertyHelper(proxy, eddyline::ArrayPropertyOf(proxy))
          .SetInputArrayToProcess(eddyline::AssociationOf(upstream->Filter->getProxy()),
                                  result.data());
  }
  proxy->UpdateVTKObjects();
}

void pqEddylineFilterGuide::showNewResult() {
  if (this->Filter->modifiedState() != pqProxy::UNMODIFIED)
    return;
  const QStringList results = eddyline::ResultsOf(this->Filter->getProxy());
  const QString inputArray = InputArrayOf(this->Filter->getProxy());
  const auto added = std::find_if(results.begin(), results.end(), [&](const QString& name) {
    return !this->Results.contains(name);
  });
  const bool lostNewest = !this->Newest.isEmpty() && !results.contains(this->Newest);
  if (added != results.end() || lostNewest || inputArray != this->InputArray) {
    const QString next = added != results.end() ? *added : this->mainResult();
    pqView* view = pqActiveObjects::instance().activeView();
    if (this->Filter->getNumberOfOutputPorts() > 1) // The table has opened a view of its own.
      view = this->Filter->getOutputPort(1)->getViews().value(0);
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
