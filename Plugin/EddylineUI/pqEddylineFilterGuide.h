#ifndef pqEddylineFilterGuide_h
#define pqEddylineFilterGuide_h

#include <QObject>
#include <QStringList>

class pqPipelineFilter;

/// Goes with one Eddyline filter in the GUI: chooses what it starts with, and shows each
/// new result after Apply. Filters from scripts and state files start as they were written.
class pqEddylineFilterGuide : public QObject {
  Q_OBJECT

public:
  /// Gives a guide to every Eddyline filter from now on, for as long as `owner` lives.
  static void install(QObject* owner);

private:
  explicit pqEddylineFilterGuide(pqPipelineFilter* filter);

  void start();
  void showNewResult();
  /// The result that was shown last, or else the first; empty if there is none.
  QString mainResult() const;

  pqPipelineFilter* Filter;
  bool Placed = false; ///< The user has placed the filter, and has seen no result of it yet.
  QStringList Results; ///< Those that are not new any more.
  QString Newest;      ///< The one of these that was shown last.
  QString InputArray;  ///< What they were computed from.
};

#endif
