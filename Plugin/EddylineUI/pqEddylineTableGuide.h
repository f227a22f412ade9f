#ifndef pqEddylineTableGuide_h
#define pqEddylineTableGuide_h

#include <QObject>
#include <QPointer>

class pqPipelineFilter;
class pqView;

/// Keeps the picture as it is when a Vortex Table is applied. ParaView would show the second output
/// in place of the input, which is useful only while that output has labels.
class pqEddylineTableGuide : public QObject {
  Q_OBJECT

public:
  /// Guides a Vortex Table that a user has just placed.
  explicit pqEddylineTableGuide(pqPipelineFilter* table);

  /// Shows the labels, or else restores the input. Call this after each Apply.
  void arrangeViews();

private:
  /// Takes note of how `View` shows the input.
  void rememberInput();
  void restoreInput();

  pqPipelineFilter* Table;
  QPointer<pqView> View; ///< The render view in which the labels take turns with the input.
  bool Applied = false;
  bool HasLabels = false;
  bool InputWasShown = false;
  bool LegendWasShown = false;
};

#endif
