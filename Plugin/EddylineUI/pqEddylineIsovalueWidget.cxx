#include "pqEddylineIsovalueWidget.h"

#include <pqApplicationCore.h>
#include <pqComboBoxDomain.h>
#include <pqCoreUtilities.h>
#include <pqSignalAdaptors.h>
#include <pqUndoStack.h>
#include <vtkCommand.h>
#include <vtkDataObject.h>
#include <vtkPVArrayInformation.h>
#include <vtkPVDataInformation.h>
#include <vtkSMPropertyHelper.h>
#include <vtkSMSourceProxy.h>
#include <vtkSMTrace.h>

#include <QComboBox>
#include <QLabel>
#include <QToolButton>
#include <QVBoxLayout>

#include <optional>

namespace {

constexpr int ValueMode = 1;

std::optional<double> IsovalueOf(vtkSMProxy* surface) {
  vtkPVArrayInformation* array =
      vtkSMSourceProxy::SafeDownCast(surface)->GetDataInformation()->GetArrayInformation(
          "Isovalue", vtkDataObject::FIELD);
  const double* range = array ? array->GetComponentRange(0) : nullptr;
  return range && range[0] == range[1] ? std::optional(range[0]) : std::nullopt;
}

} // namespace

pqEddylineIsovalueWidget::pqEddylineIsovalueWidget(vtkSMProxy* proxy, vtkSMProperty* property,
                                                   QWidget* parent)
    : pqPropertyWidget(proxy, parent), InUse(new QLabel(this)), Keep(new QToolButton(this)) {
  auto* modes = new QComboBox(this);
  modes->setObjectName("ComboBox");
  modes->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  new pqComboBoxDomain(modes, property);
  this->addPropertyLink(new pqSignalAdaptorComboBox(modes), "currentText",
                        SIGNAL(currentTextChanged(QString)), property);

  this->InUse->setObjectName("InUse");
  this->InUse->setTextInteractionFlags(Qt::TextSelectableByMouse);
  this->Keep->setObjectName("Keep");
  this->Keep->setText("Keep Value");
  this->Keep->setToolTip("Use this isovalue for all time steps.");
  connect(this->Keep, &QToolButton::clicked, this, &pqEddylineIsovalueWidget::keep);

  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(2);
  column->addWidget(modes);
  column->addWidget(this->InUse);
  column->addWidget(this->Keep);
  pqCoreUtilities::connect(proxy, vtkCommand::UpdateDataEvent, this, SLOT(refresh()),
                           Qt::QueuedConnection);
  this->refresh();
}

void pqEddylineIsovalueWidget::refresh() {
  const std::optional<double> isovalue = IsovalueOf(this->proxy());
  this->InUse->setText("In use: " + (isovalue ? QString::number(*isovalue) : "none"));
  this->Keep->setEnabled(
      isovalue && vtkSMPropertyHelper(this->proxy(), "IsovalueMode").GetAsInt() != ValueMode);
}

void pqEddylineIsovalueWidget::keep() {
  const std::optional<double> isovalue = IsovalueOf(this->proxy());
  if (!isovalue)
    return;
  SM_SCOPED_TRACE(PropertiesModified).arg("proxy", this->proxy());
  BEGIN_UNDO_SET("Keep Isovalue");
  vtkSMPropertyHelper(this->proxy(), "Isovalue").Set(*isovalue);
  vtkSMPropertyHelper(this->proxy(), "IsovalueMode").Set(ValueMode);
  this->proxy()->UpdateVTKObjects();
  END_UNDO_SET();
  this->refresh();
  pqApplicationCore::instance()->render();
}
