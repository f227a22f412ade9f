#ifndef pqEddylineTableGuide_h
#define pqEddylineTableGuide_h

#include <QObject>
#include <QPointer>

class pqPipelineFilter;
class pqView;

/// Keeps the picture as it is when a Vortex Table is applied. ParaView would put the second output
/// in the place of the input, which is of use only while that output has labels.
class pqEddylineTableGuide : public QObject {
  Q_OBJECT

public:
  /// For a table that a user has just placed.
  explicit pqEddylineTableGuide(pqPipelineFilter* table);

  /// Call it after each Apply.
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
