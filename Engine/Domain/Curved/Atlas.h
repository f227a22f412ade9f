// All that follows from the points of curvilinear patches, and so holds for every time step.
#pragma once

#include "Domain/Curved/Charts.h"
#include "Domain/Options.h"
#include "Platform/HostMemory.h"

#include <memory>

namespace eddyline {

/// Made from a store whose samples are the patches' points. Each patch has a chart, curved or not.
struct Atlas {
  /// Patches that seams connect, laid out in the chart of the first. Where seams close a loop, the
  /// layout has a cut.
  struct Family {
    Extent3 bounds{};
    Index3 closed{};              ///< 1 along axes on which the family meets itself.
    int handedness = 0;           ///< Has the sign of most of the family's cells.
    Box flatBounds = Box::none(); ///< Around the samples of its patches that are one sample thick.
    bool isGlobe = false;         ///< Whether a layer lies on a sphere about the origin.
  };
  struct Member {
    int first = -1; ///< The first patch of the member's family.
    IndexTransform toFamily;
    std::vector<Face> periodicEnds;
  };

  std::vector<Chart> charts;
  std::vector<Member> members;
  std::map<int, Family> families; ///< Keyed by each family's first patch.
  /// For each of this rank's leaves, if the samples are cells: arrays of their centres and volumes.
  std::map<int, std::vector<ArrayRef>> cells;
  std::unique_ptr<HostMemory> memory; ///< Holds the arrays of `cells`.

  /// Collective.
  Atlas(Communicator& ranks, PatchStore& points, bool ofCells, const DomainOptions& options,
        int threads);
};

/// Computes the centres and volumes of this rank's cells, into `atlas.cells` and `atlas.memory`.
void measureCells(Atlas& atlas, const PatchStore& points, int threads);

/// Collective. Joins the two ends of each family along one of its axes, or throws.
void joinEnds(Atlas& atlas, Communicator& ranks, const PatchStore& points, SeamSearch& search,
              int axis, bool ofCells, const DomainOptions& options);

} // namespace eddyline
