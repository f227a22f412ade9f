#include "pqEddylineListWidget.h"

#include <vtkSMProperty.h>

#include <QLabel>
#include <QListWidget>
#include <QVBoxLayout>

pqEddylineListWidget::pqEddylineListWidget(vtkSMProxy* proxy, vtkSMProperty* property,
                                           QWidget* parent)
    : pqPropertyWidget(proxy, parent), List(new QListWidget(this)) {
  this->List->setObjectName("List");
  this->List->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  this->List->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  this->setShowLabel(false); // Beside a label, the names would be cut short.
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(2);
  column->addWidget(new QLabel(property->GetXMLLabel(), this));
  column->addWidget(this->List);
  connect(this->List, &QListWidget::itemChanged, this, &pqEddylineListWidget::statusesChanged);
  this->addPropertyLink(this, "statuses", SIGNAL(statusesChanged()), property);
}

void pqEddylineListWidget::apply() {
  pqPropertyWidget::apply();
  this->setStatuses(this->statuses()); // Sorts only on Apply: rows must not move under the mouse.
}

QList<QList<QVariant>> pqEddylineListWidget::statuses() const {
  QList<QList<QVariant>> statuses;
  for (const QString& name : this->Names) {
    const QListWidgetItem* row = this->List->findItems(name, Qt::MatchExactly).first();
    statuses.append({name, row->checkState() == Qt::Checked ? 1 : 0});
  }
  return statuses;
}

void pqEddylineListWidget::setStatuses(const QList<QList<QVariant>>& statuses) {
  this->List->clear();
  this->Names.clear();
  int ticked = 0;
  for (const QList<QVariant>& status : statuses) {
    this->Names << status[0].toString();
    auto* row = new QListWidgetItem(this->Names.last());
    row->setCheckState(status[1].toBool() ? Qt::Checked : Qt::Unchecked);
    this->List->insertItem(status[1].toBool() ? ticked++ : this->List->count(), row);
  }
  const int rows = std::min(std::max(ticked + 2, 6), this->List->count());
  this->List->setFixedHeight(rows * this->List->sizeHintForRow(0) + 2 * this->List->frameWidth());
}
