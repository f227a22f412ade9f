#ifndef pqEddylineAxesWidget_h
#define pqEddylineAxesWidget_h

#include <pqPropertyWidget.h>

/// A checkbox for each of the three axes of an integer property.
class pqEddylineAxesWidget : public pqPropertyWidget {
  Q_OBJECT

public:
  pqEddylineAxesWidget(vtkSMProxy* proxy, vtkSMProperty* property, QWidget* parent = nullptr);
};

#endif
