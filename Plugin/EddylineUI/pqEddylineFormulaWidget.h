#ifndef pqEddylineFormulaWidget_h
#define pqEddylineFormulaWidget_h

#include <pqPropertyWidget.h>

/// An editor of several lines, and a list of the ready formulas in the property's hints.
class pqEddylineFormulaWidget : public pqPropertyWidget {
  Q_OBJECT

public:
  pqEddylineFormulaWidget(vtkSMProxy* proxy, vtkSMProperty* property, QWidget* parent = nullptr);

private:
  /// A line that names the input's velocity _u.
  QString velocityLine() const;
};

#endif
