// Running means and covariances of bins, in the memory of a context.
//
// Blocks whose keys differ only along the averaged axes add to the same block of bins, sample by
// sample. So all threads read and write side by side, and no two share a bin. Only at the end are
// the bins of such a block merged along those axes.
#pragma once

#include "Domain/Boxes.h"
#include "Operators/Average/ValueBins.h"
#include "Run/Gather.h"

namespace eddyline::average {

/// The doubles of one bin: two weights, a count, each component's mean, and if wanted for each pair
/// the sum of the weighted products of their distances from the means.
struct Record {
  enum { weight, volume, count, firstMean };

  int components;
  bool withPairs;

  /// `a` is not after `b`.
  EDDYLINE_HD constexpr int pair(int a, int b) const {
    return firstMean + components + b * (b + 1) / 2 + a;
  }
  EDDYLINE_HD constexpr int size() const { return pair(0, withPairs ? components : 0); }

  /// Adds the bin whose entries are `other(entry)`. The entries of `sums` are `stride` apart.
  EDDYLINE_EITHER_SIDE
  template <class F>
  EDDYLINE_HD void add(double* sums, int stride, F other) const {
    const double mine = sums[0], theirs = other(weight);
    if (!(theirs > 0))
      return;
    const double share = theirs / (sums[0] = mine + theirs);
    const auto apart = [&](int c) { return other(firstMean + c) - sums[(firstMean + c) * stride]; };
    sums[volume * stride] += other(volume);
    sums[count * stride] += other(count);
    for (int b = 0; b < components && withPairs; ++b)
      for (int a = 0; a <= b; ++a)
        sums[pair(a, b) * stride] += other(pair(a, b)) + mine * share * apart(a) * apart(b);
    for (int c = 0; c < components; ++c)
      sums[(firstMean + c) * stride] += share * apart(c);
  }

  /// Adds a share of the bin at `other`.
  void addShare(double* sums, const double* other, double share) const {
    add(sums, 1, [&](int entry) {
      return other[entry] * (entry >= firstMean && entry < firstMean + components ? 1 : share);
    });
  }

  /// What a result holds: a mean, a covariance, the volume or the count.
  EDDYLINE_HD double result(const double* sums, int stride, int entry, double volumeUnit,
                            double fill) const {
    const double value = sums[entry * stride];
    return entry == volume                  ? value * volumeUnit
           : entry == count                 ? value
           : !(sums[0] > 0)                 ? fill
           : entry < firstMean + components ? value
                                            : value / sums[0];
  }
};

/// What multiplies a sample's volume.
struct Weighing {
  double ofStep;
  int component; ///< Of input 0, or -1 for none.

  template <class Shape>
  EDDYLINE_HD double at(const FieldRef& values, Slot slot) const {
    return component < 0 ? ofStep : ofStep * valueAt<Shape>(values, slot, component);
  }
};

/// How the samples of one lattice go into bins, in the indices of its grid.
struct Binning {
  Extent3 counted;
  Index3 firstKey;       ///< What the keys of its bins have along the averaged axes.
  IndexTransform toBins; ///< To the indices of its records, once averaged indices are set to 0.
  /// The box and period of those indices. A coarser level has its own, and so its own records.
  Index3 size, period;
  std::int64_t firstRecord;
};

/// The places within a block that have a bin. A grid that is thinner than a block needs few.
struct BinPlaces {
  Extent3 used;

  /// The bins in a block, which is also the distance between the entries of one bin.
  EDDYLINE_HD int count() const { return static_cast<int>(used.count()); }
  /// The number of the bin at a place within a block, or -1 if the place has no bin.
  EDDYLINE_HD int numberOf(Index3 at) const {
    const Index3 way = at - used.lo;
    return used.contains(at) ? way[0] + used.size(0) * (way[1] + used.size(1) * way[2]) : -1;
  }
};

/// How the samples of a whole grid go into bins.
struct GridBinning {
  Index3 averaged;   ///< 1 along each averaged axis.
  bool countsCopies; ///< Whether samples count although another rank or lattice owns them.
  std::vector<Binning> lattices = {};
  Boxes covered = {};            ///< Samples in these boxes do not count.
  std::vector<Index3> keys = {}; ///< The keys of the blocks of bins, sorted.
  BinPlaces places = {};
};

inline double* entriesOf(const BlockGrid<3>& sums) {
  return static_cast<double*>(sums.fieldViews()[0].data);
}

/// The key of the block of bins that the block with `key` adds to.
EDDYLINE_HD Index3 binKeyOf(Index3 key, Index3 averaged, Index3 firstKey) {
  return key + (firstKey - key) * averaged;
}

/// The bins of a grid, all 0. Their one field has a component for each entry of a record.
template <class Context>
BlockGrid<3> makeSums(const Context& context, const GridBinning& binning, Record record);

/// Adds a pass. Unless an axis is averaged, the volume has no part in a sample's weight.
template <class Context>
void addPass(const Context& context, const SinkPass& pass, const GridBinning& binning,
             Record record, Weighing weighing, const BlockGrid<3>& sums);

/// The bins of each block, merged along the averaged axes: whole records, in the order of the
/// remaining samples.
template <class Context>
std::vector<double> collapse(Run& run, const Context& context, const GridInput& grid,
                             const GridBinning& binning, Record record, const BlockGrid<3>& sums);

/// A record for each of the bins, whose edges are on the host, from the samples of one pass.
template <class Context>
std::vector<double> recordsByValues(Run& run, const Context& context, const SinkPass& pass,
                                    ValueBins bins, Record record, Weighing weighing);

/// Writes one result on the input's grid.
struct SpreadStencil {
  Record record;
  double volumeUnit;
  bool atInvalid; ///< Whether invalid samples get the results of their bins too.

  /// With averaged axes, the offsets of two tables: the bins' records, and each lattice's Binning.
  std::size_t records;
  std::size_t lattices = 0;

  /// Without averaged axes, the bins are still in their blocks.
  TopologyView<3> blocks = {};
  const double* inBlocks = nullptr;
  BinPlaces places = {};

  /// With bins of values, their edges are in tables at these offsets.
  ValueBins byValues = {};
  std::size_t edges[2] = {};

  std::size_t entries = 0; ///< The offset of a table with a record's entry for each component.
};

template <class Context>
void sweep(const Context& context, const SpreadStencil& stencil, const StageArgs& args);

} // namespace eddyline::average
