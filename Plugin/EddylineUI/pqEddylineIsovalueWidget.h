#ifndef pqEddylineIsovalueWidget_h
#define pqEddylineIsovalueWidget_h

#include <pqPropertyWidget.h>

class QLabel;
class QToolButton;

/// The choice of IsovalueMode, with the isovalue of the last run and a button that keeps it.
class pqEddylineIsovalueWidget : public pqPropertyWidget {
  Q_OBJECT

public:
  pqEddylineIsovalueWidget(vtkSMProxy* proxy, vtkSMProperty* property, QWidget* parent = nullptr);

private Q_SLOTS:
  void refresh();

private:
  void keep();

  QLabel* InUse;
  QToolButton* Keep;
};

#endif
