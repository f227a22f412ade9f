// The index table of a patch whose samples lie in any order, and need not fill its box.
#pragma once

#include "Domain/Listed/SampleSet.h"
#include "Domain/State.h"

namespace eddyline {

/// Where a listed sample's values are.
struct Listed {
  /// The bits of a listing's entry, beside the number of the tuple.
  enum Flag : std::uint32_t {
    lacksCell = 1U << 31, ///< No cell has this point as its lowest corner.
    isShared = 1U << 30   ///< A finer level has this point too, and gives it its results.
  };
  static constexpr std::uint32_t mostTuples = isShared - 1;

  int tuple; ///< -1 if the patch lacks the sample.
  std::uint32_t flags;

  EDDYLINE_HD static Listed of(std::uint32_t entry) {
    return {static_cast<int>(entry & mostTuples), entry & ~mostTuples};
  }

  EDDYLINE_HD bool getsResults() const { return tuple >= 0 && (flags & isShared) == 0; }

  /// The sample's State, given that of each tuple, or null.
  EDDYLINE_HD std::uint8_t state(const std::uint8_t* states) const {
    return tuple < 0 ? absentState
                     : (states != nullptr ? states[tuple] : 0) |
                           ((flags & lacksCell) != 0 ? hiddenCellState : 0);
  }
};

/// A listing as kernels see it, in the indices of its patch.
struct ListingView {
  SampleSetView samples;
  const std::uint32_t* entries;
  Index3 origin{};        ///< Where the listing's index 0 lies.
  Index3 axes{{0, 1, 2}}; ///< The listing's axis for each axis of the patch.

  /// For a sample's number in the set, or -1.
  EDDYLINE_HD Listed entry(int number) const {
    return number < 0 || entries == nullptr ? Listed{number, 0} : Listed::of(entries[number]);
  }

  /// A sample of the patch in the listing's own indices.
  EDDYLINE_HD Index3 toOwn(Index3 sample) const {
    const Index3 at = sample - origin;
    return Index3::generate([&](int own) {
      return axes[0] == own ? at[0] : axes[1] == own ? at[1] : at[2];
    });
  }
  Extent3 toOwn(const Extent3& box) const { return {toOwn(box.lo), toOwn(box.hi)}; }

  EDDYLINE_HD Index3 fromOwn(Index3 at) const {
    return origin + Index3::generate([&](int axis) {
             return axes[axis] == 0 ? at[0] : axes[axis] == 1 ? at[1] : at[2];
           });
  }
  Extent3 fromOwn(const Extent3& box) const { return {fromOwn(box.lo), fromOwn(box.hi)}; }
};

struct Listing {
  SampleSet samples; ///< Numbered.
  /// For each sample, the number of its tuple. If this is empty, that is the sample's own number.
  std::vector<std::uint32_t> entries = {};
  std::int64_t tuples = 0; ///< The length of the arrays that the entries refer to.
  struct Traits {
    bool hasCells; ///< False for a point cloud.
    /// Whether no two meshes that line up with this one have a cell in common. They are then parts
    /// of one flow, also where their points have different values.
    bool isApart;
  };
  Traits traits{};

  ListingView view() const { return {samples.view(), entries.empty() ? nullptr : entries.data()}; }
};

/// Looks samples up in a listing, as SampleFinder does in a set.
class TupleFinder {
public:
  EDDYLINE_HD explicit TupleFinder(const ListingView& listing)
      : listing_(listing), finder_(listing.samples) {}

  EDDYLINE_HD Listed operator()(Index3 sample) {
    return listing_.entry(finder_(listing_.toOwn(sample)));
  }

private:
  const ListingView& listing_;
  SampleFinder<> finder_;
};

} // namespace eddyline
