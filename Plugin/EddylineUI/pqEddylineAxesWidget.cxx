#include "pqEddylineAxesWidget.h"

#include <vtkSMPropertyHelper.h>

#include <QCheckBox>
#include <QHBoxLayout>

pqEddylineAxesWidget::pqEddylineAxesWidget(vtkSMProxy* proxy, vtkSMProperty* property,
                                           QWidget* parent)
    : pqPropertyWidget(proxy, parent) {
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(0, 0, 0, 0);
  const int each = vtkSMPropertyHelper(property).GetNumberOfElements() / 3; // 2 for faces.
  for (int i = 0; i < 3 * each; ++i) {
    auto* box =
        new QCheckBox(QChar('X' + i / each) + QString(each > 1 ? i % 2 ? "+" : "-" : ""), this);
    box->setObjectName(box->text());
    row->addWidget(box);
    this->addPropertyLink(box, "checked", SIGNAL(toggled(bool)), property, i);
  }
  row->addStretch();
}
