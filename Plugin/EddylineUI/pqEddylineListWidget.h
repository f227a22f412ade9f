#ifndef pqEddylineListWidget_h
#define pqEddylineListWidget_h

#include <pqPropertyWidget.h>

class QListWidget;

/// A short list of checkboxes for a long choice. The ticked ones come first, so that all are seen.
class pqEddylineListWidget : public pqPropertyWidget {
  Q_OBJECT
  Q_PROPERTY(QList<QList<QVariant>> statuses READ statuses WRITE setStatuses)

public:
  pqEddylineListWidget(vtkSMProxy* proxy, vtkSMProperty* property, QWidget* parent = nullptr);

  void apply() override;

  /// Pairs of a name and whether it is ticked, in the order of the property's domain.
  QList<QList<QVariant>> statuses() const;
  void setStatuses(const QList<QList<QVariant>>& statuses);

Q_SIGNALS:
  void statusesChanged();

private:
  QListWidget* List;
  QStringList Names;
};

#endif
