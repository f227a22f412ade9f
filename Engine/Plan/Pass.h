// The part of a grid that is in memory at one time.
#pragma once

#include "Plan/Occupancy.h"

namespace eddyline {

/// The unit of loading and storing: a short span of blocks, and the patches that touch it.
struct Strip : BlockSpan {
  int firstBlock;
  int firstPatch; ///< The strip's first entry in Pass::patchNumbers_.
  bool used;      ///< False if the strip only holds values between stages, and has no patches.
  bool own;       ///< False if the strip is only read here, and another pass gives its results.
};

/// Strips from `first` up to, but not including, `last`.
struct StripRange {
  int first = 0;
  int last = 0;

  bool empty() const { return first == last; }
};

struct WriteKeys {
  const Strip* strips;
  Index3* keys;

  EDDYLINE_HD void operator()(std::int64_t strip) const {
    for (int i = 0; i < strips[strip].length; ++i)
      keys[strips[strip].firstBlock + i] = strips[strip].key + Index3::along(0, i);
  }
};

/// The blocks with keys in `own`, and those around them that their stencils read.
class Pass {
public:
  /// The strips have no patches until findPatches() is called.
  Pass(const Program& program, const Occupancy& occupancy, const Extent3& own, int stripLength);
  Pass(const Program& program, const Occupancy& occupancy, const Extent3& own, int stripLength,
       int threads)
      : Pass(program, occupancy, own, stripLength) {
    findPatches(threads);
  }

  void findPatches(int threads);

  int stripCount() const { return static_cast<int>(strips_.size()) - 1; }
  const Strip& strip(int number) const { return strips_[number]; }

  int blocks() const { return strips_.back().firstBlock; }
  int blocks(StripRange range) const {
    return strips_[range.last].firstBlock - strips_[range.first].firstBlock;
  }
  /// The used blocks that get their results from this pass.
  std::int64_t ownBlocks() const;

  /// Makes the grid of the pass's blocks in the memory of `context`, with room for their masks.
  template <class Context>
  BlockGrid<3> makeGrid(const Context& context) const {
    const Buffer<Strip> strips = context.upload(strips_);
    Buffer<Index3> keys = context.template allocate<Index3>(blocks());
    context.forEach(stripCount(), WriteKeys{strips.data(), keys.data()});
    return {context, std::move(keys), grid_.blockSize(), PassView::masks};
  }

  /// Calls `visit(patch, box)` for the part of each patch in a strip, earlier patches first.
  template <class F>
  void forEachSegment(int number, F visit) const {
    const Extent3 samples = strips_[number].keys().refine(grid_.edge()).intersect(samples_);
    for (int i = strips_[number].firstPatch; i < strips_[number + 1].firstPatch; ++i) {
      const Patch& patch = grid_.patches[patchNumbers_[i]];
      visit(patch, patch.extent.intersect(samples));
    }
  }

private:
  const GridInput& grid_;
  Extent3 samples_;
  std::vector<Strip> strips_; ///< Sorted by key, with one more at the end to close the ranges.
  std::vector<int> patchNumbers_;
};

/// Cuts a grid into boxes of keys, one for each pass, so that no pass holds over `most` blocks.
struct PassPlan {
  std::vector<Extent3> passes;
  /// The most blocks in any pass. This exceeds `most` if one block and its surroundings do.
  std::int64_t mostBlocks = 0;

  PassPlan(const Occupancy& occupancy, Index3 reachInBlocks, double most);
};

} // namespace eddyline
