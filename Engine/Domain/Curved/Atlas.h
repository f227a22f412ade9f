// All that follows from the points of curvilinear patches, and so holds for every time step.
#pragma once

#include "Domain/Curved/Charts.h"
#include "Domain/Options.h"
#include "Platform/HostMemory.h"

#include <memory>

namespace eddyline {

/// The store's samples are the patches' points. It has a chart for each patch, curved or not.
struct Atlas {
  /// Patches that seams connect, laid out in the chart of the first. Where seams close a loop, the
  /// layout has a cut.
  struct Family {
    Extent3 bounds{};
    Index3 closed{};              ///< 1 along axes on which it meets itself.
    int handedness = 0;           ///< The sign is that of most of its cells.
    Box flatBounds = Box::none(); ///< Around the samples of its patches that are one thick.
    bool isGlobe = false;         ///< Whether a layer lies on a sphere about the origin.
  };
  struct Member {
    int first = -1; ///< Of its family.
    IndexTransform toFamily;
    std::vector<Face> periodicEnds;
  };

  std::vector<Chart> charts;
  std::vector<Member> members;
  std::map<int, Family> families; ///< By their first patches.
  /// For this rank's leaves, if the samples are cells: their centres, and then their volumes.
  std::map<int, std::vector<ArrayRef>> cells;
  std::unique_ptr<HostMemory> memory; ///< Holds those.

  /// Collective.
  Atlas(Communicator& ranks, PatchStore& points, bool ofCells, const DomainOptions& options,
        int threads);
};

/// Sets `cells` and `memory`.
void measureCells(Atlas& atlas, const PatchStore& points, int threads);

/// Collective. Joins the two ends of each family along one of its axes, or throws.
void joinEnds(Atlas& atlas, Communicator& ranks, const PatchStore& points, SeamSearch& search,
              int axis, bool ofCells, const DomainOptions& options);

} // namespace eddyline
