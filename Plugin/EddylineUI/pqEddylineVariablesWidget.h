#pragma once

#include <pqPropertyWidget.h>

#include <array>

class QComboBox;

/// Two menus of the input's scalars, components and positions, for a list of up to two names.
class pqEddylineVariablesWidget : public pqPropertyWidget {
  Q_OBJECT
  Q_PROPERTY(QList<QVariant> names READ names WRITE setNames NOTIFY namesChanged)

public:
  pqEddylineVariablesWidget(vtkSMProxy* proxy, vtkSMProperty* property, QWidget* parent = nullptr);

  QList<QVariant> names() const;
  void setNames(const QList<QVariant>& names);

Q_SIGNALS:
  void namesChanged();

protected:
  void showEvent(QShowEvent* event) override;

private:
  std::array<QComboBox*, 2> Menus = {};
};
