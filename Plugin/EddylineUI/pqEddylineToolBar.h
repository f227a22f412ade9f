#ifndef pqEddylineToolBar_h
#define pqEddylineToolBar_h

#include <QToolBar>

/// A toolbar of two buttons. Show Vortices adds a Vortex Surface to the active source, and shows it
/// in colour. Plot Profiles charts the active source's statistics.
class pqEddylineToolBar : public QToolBar {
  Q_OBJECT

public:
  explicit pqEddylineToolBar(QWidget* parent = nullptr);

private:
  void updateAction();
  void showVortices();
};

#endif
