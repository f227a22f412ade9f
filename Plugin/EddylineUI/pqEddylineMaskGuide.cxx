#include "pqEddylineMaskGuide.h"

#include <pqCoreUtilities.h>
#include <pqPipelineFilter.h>
#include <vtkCommand.h>
#include <vtkSMProperty.h>
#include <vtkSMProxy.h>
#include <vtkSMUncheckedPropertyHelper.h>

#include <QRegularExpression>

namespace {

/// True for "solid", "isWall" or "land_mask", but not for "wall distance" or "not solid".
bool IsNamedLikeSolid(const QString& name) {
  const QRegularExpression solid(
      "^(is|in|inside|mask)?(solid|obstacle|wall|body|building|land|invalid)s?"
      "(mask|flag|marker|cells?|points?|fraction)?$");
  return solid.match(name.toLower().remove(QRegularExpression("[\\s_.-]"))).hasMatch();
}

} // namespace

pqEddylineMaskGuide::pqEddylineMaskGuide(pqPipelineFilter* filter)
    : QObject(filter), Filter(filter->getProxy()),
      Mask(vtkSMPropertyHelper(this->Filter, "MaskArray").GetInputArrayNameToProcess()) {
  pqCoreUtilities::connect(this->Filter->GetProperty("MaskArray"),
                           vtkCommand::UncheckedPropertyModifiedEvent, this, SLOT(followMask()));
}

void pqEddylineMaskGuide::followMask() {
  const QString chosen =
      vtkSMUncheckedPropertyHelper(this->Filter, "MaskArray").GetInputArrayNameToProcess();
  if (chosen == this->Mask)
    return;
  this->Mask = chosen;
  // The mask that is in use keeps its setting. So Reset, Undo and scripts get no tick of ours.
  if (chosen == vtkSMPropertyHelper(this->Filter, "MaskArray").GetInputArrayNameToProcess())
    this->Filter->GetProperty("InvertMask")->ClearUncheckedElements();
  else
    vtkSMUncheckedPropertyHelper(this->Filter, "InvertMask").Set(IsNamedLikeSolid(chosen) ? 1 : 0);
}
