#ifndef pqEddylineMaskGuide_h
#define pqEddylineMaskGuide_h

#include <QObject>

class pqPipelineFilter;
class vtkSMProxy;

/// Ticks Invert Mask when a user chooses a mask that is named like a solid, and unticks it for any
/// other mask. Like the choice itself, the tick waits in the panel for Apply.
class pqEddylineMaskGuide : public QObject {
  Q_OBJECT

public:
  explicit pqEddylineMaskGuide(pqPipelineFilter* filter);

private Q_SLOTS:
  void followMask();

private:
  vtkSMProxy* Filter;
  QString Mask; ///< The name of the mask that the panel showed last.
};

#endif
