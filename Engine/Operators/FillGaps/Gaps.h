// The parts of filling gaps that are compiled for each context.
#pragma once

#include "Solve/Laplace.h"

namespace eddyline::gaps {

using laplace::ValueRange;

struct BlockBits {
  Index3 key;
  std::uint32_t words[VolumeBlock::maskWords];
};

/// A block with gaps or with rim: valid samples beside a gap, or at repeated periodic ends.
struct GapBlock : laplace::Block {
  std::uint32_t gaps[VolumeBlock::maskWords]; ///< Unlike `unknown`, with other owners' gaps.
};

/// What the passes over one grid found.
struct Findings {
  std::vector<GapBlock> blocks;
  /// Only if the distance is limited: the valid samples of blocks that may be nearest to a gap.
  std::vector<BlockBits> valid;
  Stash<double> rimValues;
  std::vector<ValueRange> ranges; ///< The range of each component's valid values.
  /// A checksum. Over all ranks it adds up to 0 if a repeated plane has the same gaps and walls.
  std::uint64_t endsBalance = 0;
};

/// The normalised median test of Westerweel and Scarano (2005). It writes a byte for each sample.
struct OutlierStencil {
  static constexpr int reach = 2;

  double threshold;
  double noise; ///< If negative, the noise is found from each sample's neighbours.
};

template <class Context>
void sweep(const Context& context, const OutlierStencil& stencil, const StageArgs& args);

/// Gives `pass` new masks, in which the samples that `outliers` marks are gaps, and returns their
/// memory. Valid bits are cleared more than one sample beyond the pass's own blocks.
template <class Context>
Buffer<std::uint32_t> makeGapsOf(const Context& context, const FieldRef& outliers, PassView& pass);

/// Adds the gaps and the rim of a pass, which reaches one sample beyond its own, to the findings.
template <class Context>
void findGaps(Run& run, const Context& context, const SinkPass& pass, bool withValid,
              Findings& findings);

/// Leaves only the gaps that have a valid sample within `distance` along every axis.
void dropFarGaps(Findings& findings, bool planar, Index3 distance, int threads);

/// Gives valid samples their own values, and gaps those of a solution.
struct MergeStencil {
  enum Output { filled, wasFilled, outlier };

  TopologyView<3> topology;
  std::uint32_t* solved; ///< The solution's mask: the samples that a path connects to the rim.
  FieldRef values;
  int outliers; ///< The field that marks outliers, or -1 if they are not looked for.
};

template <class Context>
void sweep(const Context& context, const MergeStencil& stencil, const StageArgs& args);

} // namespace eddyline::gaps
