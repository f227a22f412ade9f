// The part of a grid that is in memory at one time.
#pragma once

#include "Plan/Occupancy.h"

namespace eddyline {

/// The unit of loading and storing: a short span of blocks, and the patches that touch it.
struct BlockRun : BlockSpan {
  int firstBlock;
  int firstPatch; ///< Its first entry in Pass::patchNumbers.
  bool used;      ///< False if it only holds values between stages, and so has no patches.
  bool own;       ///< False if it is there only to be read, and another pass gives its results.
};

/// Runs from `first` up to, but not including, `last`.
struct RunRange {
  int first = 0;
  int last = 0;

  bool empty() const { return first == last; }
};

struct WriteKeys {
  const BlockRun* runs;
  Index3* keys;

  EDDYLINE_HD void operator()(std::int64_t run) const {
    for (int i = 0; i < runs[run].length; ++i)
      keys[runs[run].firstBlock + i] = runs[run].key + Index3::along(0, i);
  }
};

/// The blocks with keys in `own`, and those around them that their stencils read.
class Pass {
public:
  Pass(const PatchSet& input, const Occupancy& occupancy, const Extent3& own, Index3 reach,
       int maxRunLength, int threads);

  int runCount() const { return static_cast<int>(runs_.size()) - 1; }
  const BlockRun& run(int number) const { return runs_[number]; }

  int blocks() const { return runs_.back().firstBlock; }
  int blocks(RunRange range) const {
    return runs_[range.last].firstBlock - runs_[range.first].firstBlock;
  }
  /// The used blocks that get their results from this pass.
  std::int64_t ownBlocks() const;

  /// The keys and neighbours of its blocks, built in the memory of `context`.
  template <class Context>
  Topology<3> topology(Context& context) const {
    const Buffer<BlockRun> runs = context.upload(runs_);
    Buffer<Index3> keys = context.template allocate<Index3>(blocks());
    context.forEach(runCount(), WriteKeys{runs.data(), keys.data()});
    return {context, std::move(keys)};
  }

  /// Calls `visit(patch, box)` for the part of each patch in a run, earlier patches first.
  template <class F>
  void forEachPiece(const PatchSet& input, int number, F visit) const {
    const Extent3 samples = runs_[number].keys().refine(input.edge()).intersect(samples_);
    for (int i = runs_[number].firstPatch; i < runs_[number + 1].firstPatch; ++i) {
      const Patch& patch = input.patches[patchNumbers_[i]];
      visit(patch, patch.extent.intersect(samples));
    }
  }

private:
  void findPatches(const PatchSet& input, int threads);

  Extent3 samples_;
  std::vector<BlockRun> runs_; ///< Sorted by key, with one more at the end to close the ranges.
  std::vector<int> patchNumbers_;
};

/// The keys of each pass, such that none holds more than `maxBlocks` blocks.
struct PassPlan {
  std::vector<Extent3> passes;
  /// The most blocks in any of them. It exceeds `maxBlocks` if one block and its surroundings do.
  std::int64_t mostBlocks = 0;

  PassPlan(const Occupancy& occupancy, Index3 reachInBlocks, std::int64_t maxBlocks);
};

} // namespace eddyline
