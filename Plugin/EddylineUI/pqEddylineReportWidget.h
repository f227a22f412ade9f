#ifndef pqEddylineReportWidget_h
#define pqEddylineReportWidget_h

#include <pqPropertyWidget.h>

class vtkSMPropertyGroup;

/// Shows a filter's Report in its panel.
class pqEddylineReportWidget : public pqPropertyWidget {
  Q_OBJECT

public:
  pqEddylineReportWidget(vtkSMProxy* proxy, vtkSMPropertyGroup* group, QWidget* parent = nullptr);

private Q_SLOTS:
  void refresh();
};

#endif
