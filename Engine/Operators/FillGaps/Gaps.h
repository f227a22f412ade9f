// The steps of filling gaps that are compiled for each context.
#pragma once

#include "Plan/Job.h"

namespace eddyline::gaps {

/// Keeps a NaN, so that a broken iteration cannot pass for a converged one.
struct Larger {
  EDDYLINE_HD double operator()(double a, double b) const {
    return a < b || !(b == b) ? b : a; // NOLINT(misc-redundant-expression)
  }
};

/// Of one component's valid values.
struct ValueRange {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  EDDYLINE_HD ValueRange operator+(const ValueRange& other) const {
    return {smaller(low, other.low), larger(high, other.high)};
  }
};

struct BlockBits {
  Index3 key;
  std::uint32_t words[VolumeBlock::maskWords];
};

/// A block that has gaps, which are its bits, or valid samples beside them.
struct GapBlock : BlockBits {
  std::uint32_t unknown[VolumeBlock::maskWords]; ///< The gaps that this rank owns.
  std::uint32_t rim[VolumeBlock::maskWords]; ///< The valid samples that it owns and a gap may need.
  std::int64_t firstValue;                   ///< Of its rim, among Findings::rimValues.
};

/// All components of each sample. Those of an only pass stay in the memory of its context.
struct RimValues {
  std::vector<double> onHost;
  std::shared_ptr<Buffer<double>> inContext;
};

/// The rim of one of a Problem's blocks.
struct Rim {
  std::int64_t block, firstValue;
  std::uint32_t words[VolumeBlock::maskWords];
};

/// What the passes over one grid found.
struct Findings {
  std::vector<GapBlock> blocks;
  /// If wanted, the valid samples of each block that can be the nearest to a gap.
  std::vector<BlockBits> valid;
  RimValues rimValues;
  std::vector<ValueRange> ranges;
  /// Its sum over the ranks is 0 if a last plane that repeats the first has the same gaps and
  /// walls.
  std::uint64_t seamBalance = 0;
};

/// The normalised median test of Westerweel and Scarano (2005). It writes a byte for each sample.
struct OutlierStencil {
  static constexpr int reach = 2;

  double threshold;
  double noise; ///< A negative one has the noise found from each sample's neighbours.
};

template <class Context>
void sweep(const Context& context, const OutlierStencil& stencil, const StageArgs& args);

/// Gives `pass` new masks, in which the samples that `outliers` marks are gaps, and returns their
/// memory. No sample is valid there that lies more than one from the pass's own.
template <class Context>
Buffer<std::uint32_t> makeGapsOf(const Context& context, const FieldRef& outliers, PassView& pass);

/// Adds those of a pass that reaches one sample beyond its own.
template <class Context>
void findGaps(const Context& context, const PassFields& pass, bool withValid, Findings& findings);

/// Leaves only the gaps that have a valid sample within `distance` along every axis.
void dropFarGaps(Findings& findings, bool planar, Index3 distance, int threads);

/// One rank's part of one grid. The samples that it solves for exist and are no padding. Padding is
/// the valid rim, and ghosts: copies of samples of other ranks, or from across a periodic face.
/// Samples go by their slot's number, block after block.
struct Problem {
  const GridInput& grid;
  ScalarType type; ///< Of the solution.
  double tolerance;
  std::vector<ValueRange> ranges; ///< Over all ranks and grids.
  std::vector<Index3> keys = {};
  std::vector<std::uint32_t> existing = {}, padded = {};
  std::vector<std::int64_t> sent = {}, ghosts = {};
  std::vector<Rim> rims = {};
  RimValues rimValues = {};
  std::vector<Vector<double>> positions = {}; ///< For each slot, on a curved grid.

  std::size_t slots() const { return 32 * existing.size(); }
  /// The finest level and the solver's vectors, as much again for coarser levels, and the solution.
  std::size_t solverBytes() const {
    return (144 + ranges.size() * bytesOf(type)) * slots() + 16 * (sent.size() + ghosts.size()) +
           sizeof(Rim) * rims.size() + 24 * positions.size() + 8 * rimValues.onHost.size();
  }
};

/// What a solver needs from the other ranks. All of it is collective.
struct Link {
  std::function<double(double)> sum, maximum;
  /// Takes the values of `sent`, and gives those of `ghosts`.
  std::function<std::vector<double>(const std::vector<double>&)> exchange;
  /// Called once an iteration. It aborts by throwing.
  std::function<void()> iterated;
};

/// How well an iteration ended, in shares of the range of the values.
struct Convergence {
  double residual = 0; ///< The furthest that a sample is from the mean of its neighbours.
  double errorBound = 0;
  int iterations = 0;
};

/// Collective. Mask 0 of the result has the samples that a path connects to the rim, and field 0
/// their values. It iterates until the error is certain to be within the tolerance, or no longer
/// falls, and updates `worst`.
template <class Context>
BlockGrid<3> solve(const Context& context, const Problem& problem, const Link& link,
                   Convergence& worst);

/// Gives valid samples their own values, and gaps those of a solution.
struct MergeStencil {
  enum Output { filled, wasFilled, outlier };

  TopologyView<3> topology;
  std::uint32_t* solved;
  FieldRef values;
  int outliers; ///< The field that marks them, if that output is wanted.
};

template <class Context>
void sweep(const Context& context, const MergeStencil& stencil, const StageArgs& args);

} // namespace eddyline::gaps
