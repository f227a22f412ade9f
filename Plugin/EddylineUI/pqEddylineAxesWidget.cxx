#include "pqEddylineAxesWidget.h"

#include <QCheckBox>
#include <QHBoxLayout>

pqEddylineAxesWidget::pqEddylineAxesWidget(vtkSMProxy* proxy, vtkSMProperty* property,
                                           QWidget* parent)
    : pqPropertyWidget(proxy, parent) {
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(0, 0, 0, 0);
  for (int axis = 0; axis < 3; ++axis) {
    auto* box = new QCheckBox(QChar('X' + axis), this);
    box->setObjectName(box->text());
    row->addWidget(box);
    this->addPropertyLink(box, "checked", SIGNAL(toggled(bool)), property, axis);
  }
  row->addStretch();
}
