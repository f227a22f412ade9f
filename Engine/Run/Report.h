#pragma once

#include "Comm/Communicator.h"
#include "Plan/Job.h"

namespace eddyline {

/// What one run did.
struct Report {
  JobReport work;
  std::int64_t haloBytes = 0;       ///< Received from other ranks.
  std::int64_t peakDeviceBytes = 0; ///< As allocated, with what earlier runs left there.
  std::int64_t samples = 0;
  Index3 reach{};         ///< How many samples away the stencils read, along each axis.
  double denseBlocks = 0; ///< The blocks that the boxes around the lattices would take.
  int threads = 0;
  double milliseconds = 0;
  bool usedGpu = false;
  bool usedCpu = false;
  std::vector<std::string> devices;
  std::string whyNoGpu; ///< Set if the CPU was used although a GPU was welcome.
  std::vector<std::string> warnings;
  std::string coordinates; ///< The kind in use, which is never Automatic.
  std::string dividedBy;   ///< The name of the density, if the velocity came from a momentum.

  std::optional<CellFaults> mesh; ///< Set if some of the input is a mesh that is no lattice.

  /// Sets `mesh`, and warns of its faults.
  void addMesh(CellFaults faults);

  /// "GPU", "CPU" or "mixed".
  std::string backend() const { return !usedGpu ? "CPU" : usedCpu ? "mixed" : "GPU"; }

  /// Collective. The report over all ranks: maxima of passes and time, and otherwise sums.
  Report overAllRanks(Communicator& ranks) const;

  /// The report as users get it. `arrays` names the arrays that the run worked on.
  std::string toJson(const std::vector<std::string>& arrays) const;
};

} // namespace eddyline
