#ifndef pqEddylineFilterGuide_h
#define pqEddylineFilterGuide_h

#include <QObject>
#include <QStringList>

class pqPipelineFilter;

/// Accompanies one Eddyline filter in the GUI: chooses the filter's first settings, and shows each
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
  bool Placed = false;   ///< The user has placed the filter, and has seen no result of it yet.
  QStringList Results;   ///< The names of the filter's results that are not new any more.
  QString Newest;        ///< The name of the result that was shown last.
  QString InputArray;    ///< The input array that the results were computed from.
  QStringList Variables; ///< Those of the spectrum or the bins that have been given a view.
};

#endif
