#include "pqEddylineVariablesWidget.h"

#include <vtkDataObject.h>
#include <vtkPVArrayInformation.h>
#include <vtkPVDataInformation.h>
#include <vtkPVDataSetAttributesInformation.h>
#include <vtkSMPropertyHelper.h>
#include <vtkSMSourceProxy.h>

#include <QComboBox>
#include <QHBoxLayout>

namespace {

QStringList VariablesAtInputOf(vtkSMProxy* filter) {
  const vtkSMPropertyHelper input(filter, "Input");
  auto* source = vtkSMSourceProxy::SafeDownCast(input.GetAsProxy());
  QStringList names;
  for (const int association : {vtkDataObject::POINT, vtkDataObject::CELL, vtkDataObject::ROW}) {
    auto* list = source ? source->GetDataInformation(input.GetOutputPort())
                              ->GetAttributeInformation(association)
                        : nullptr;
    for (int i = 0; list && i < list->GetNumberOfArrays(); ++i) {
      const QString name = list->GetArrayInformation(i)->GetName();
      const int count = list->GetArrayInformation(i)->GetNumberOfComponents();
      for (int c = 0; c < count; ++c)
        names << (count == 1 ? name
                             : name + '_' + (count <= 3 ? QChar('X' + c) : QString::number(c)));
    }
  }
  return names << "x"
               << "y"
               << "z";
}

} // namespace

pqEddylineVariablesWidget::pqEddylineVariablesWidget(vtkSMProxy* proxy, vtkSMProperty* property,
                                                     QWidget* parent)
    : pqPropertyWidget(proxy, parent) {
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(0, 0, 0, 0);
  for (QComboBox*& menu : this->Menus) {
    row->addWidget(menu = new QComboBox(this));
    menu->setObjectName(&menu == this->Menus.data() ? "First" : "Second");
    menu->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    connect(menu, &QComboBox::currentTextChanged, this, &pqEddylineVariablesWidget::namesChanged);
  }
  this->setNames({});
  this->addPropertyLink(this, "names", SIGNAL(namesChanged()), property);
}

QList<QVariant> pqEddylineVariablesWidget::names() const {
  QList<QVariant> chosen;
  for (const QComboBox* menu : this->Menus)
    if (menu->currentIndex() > 0)
      chosen << menu->currentText();
  return chosen;
}

void pqEddylineVariablesWidget::setNames(const QList<QVariant>& names) {
  QStringList offered = QStringList("None") + VariablesAtInputOf(this->proxy());
  for (const QVariant& name : names)
    offered << name.toString();
  offered.removeDuplicates();
  for (int i = 0; i < 2; ++i) {
    const QSignalBlocker silent(this->Menus[i]);
    this->Menus[i]->clear();
    this->Menus[i]->addItems(offered);
    this->Menus[i]->setCurrentText(names.value(i, "None").toString());
  }
}

void pqEddylineVariablesWidget::showEvent(QShowEvent* event) {
  this->setNames(this->names()); // The input may have new arrays.
  pqPropertyWidget::showEvent(event);
}
