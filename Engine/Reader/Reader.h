// EddylineReader, as all front ends run it.
#pragma once

#include "Front/Properties.h"
#include "Reader/Load.h"

namespace eddyline {

/// Whether a file's start shows an image or a rectilinear grid, in a format that says so itself.
bool holdsOneGrid(const std::string& path);

/// A reader serves one thread at a time. Unlike a filter's, its calls are not collective.
class Reader {
public:
  bool findsRanges = false; ///< Whether arrays get their ResultArray::extremes as they are read.

  Reader();
  ~Reader();

  /// Opens the files anew, and gives the times, and the first step's grid and arrays without
  /// values.
  Contents describe(Properties properties);

  /// A box of the points of the last step that is not after `time`, or else of the first step.
  /// If the properties do no more than choose arrays, it goes on with the series that was opened
  /// last, at a cost that does not grow with the number of files.
  /// `progress` takes the share done, and may throw.
  Contents read(Properties properties, double time, const Extent3& points,
                const std::function<void(double)>& progress);

private:
  struct Series;
  struct Ahead;

  std::shared_ptr<Engine> engine_ = Engine::shared();
  std::unique_ptr<Series> series_;
  std::unique_ptr<Ahead> ahead_;
  std::size_t lastStep_ = 0;
};

} // namespace eddyline
