#ifndef pqEddylineToolBar_h
#define pqEddylineToolBar_h

#include <QToolBar>

/// Show Vortices adds a Vortex Surface to the active source, and shows it in colour. Plot Profiles
/// charts its statistics.
class pqEddylineToolBar : public QToolBar {
  Q_OBJECT

public:
  explicit pqEddylineToolBar(QWidget* parent = nullptr);

private:
  void updateAction();
  void showVortices();
};

#endif
