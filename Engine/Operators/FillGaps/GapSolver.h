// Laplace's equation in the gaps, as the engine sees it.
#pragma once

#include "Domain/Geometry.h"
#include "Plan/Job.h"

namespace eddyline {

namespace gaps {
/// Keeps a NaN, so that a broken iteration cannot pass for a converged one.
struct Larger {
  EDDYLINE_HD double operator()(double a, double b) const {
    return a < b || !(b == b) ? b : a; // NOLINT(misc-redundant-expression)
  }
};
} // namespace gaps

/// One rank's part of one grid. The samples that it solves for exist and are no padding. Padding is
/// the valid rim, and ghosts: copies of samples of other ranks, or from across a periodic face.
/// Samples go by their slot's number, block after block.
struct GapProblem {
  bool planar = false;
  Geometry geometry;
  std::vector<Index3> keys;
  std::vector<std::uint32_t> existing, padded;
  std::vector<std::int64_t> rim, sent, ghosts;
  std::size_t memoryLimit = 0;
  int threads = 1;

  std::size_t slots() const { return 32 * existing.size(); }
  /// The finest level and the solver's vectors, and as much again for all coarser levels.
  std::size_t solverBytes() const {
    return 128 * slots() + 16 * (rim.size() + sent.size() + ghosts.size());
  }

  /// The memory and the copies that solving it takes of a GPU.
  JobReport cost(std::size_t components, std::size_t exchanges) const {
    JobReport report;
    report.uploadedBytes = slots() / 4 + 8 * (components * rim.size() + exchanges * ghosts.size());
    report.downloadedBytes = slots() / 8 + 8 * (components * slots() + exchanges * sent.size());
    report.deviceBytes = solverBytes();
    return report;
  }
};

/// What a solver needs from the other ranks. All of it is collective.
struct GapLink {
  std::function<double(double)> sum, maximum;
  /// Takes the values of `sent`, and gives those of `ghosts`.
  std::function<std::vector<double>(const std::vector<double>&)> exchange;
  /// Called once an iteration. It aborts by throwing.
  std::function<void()> iterated;
};

/// All ranks call each method at once.
class GapSolver {
public:
  struct Solution {
    std::vector<double> values; ///< For each slot.
    double residual;            ///< The furthest that a sample is from the mean of its neighbours.
    double errorBound;
    int iterations;
  };

  virtual ~GapSolver() = default;

  /// Comes first. Drops the samples that no path connects to the rim, and returns the mask of the
  /// rest.
  virtual std::vector<std::uint32_t> prepare(const GapLink& link) = 0;

  /// For values on the rim of magnitude at most 1. It iterates until the error is certain to be
  /// within `tolerance`, or no longer falls.
  virtual Solution solve(const std::vector<double>& rim, double tolerance, const GapLink& link) = 0;
};

} // namespace eddyline
