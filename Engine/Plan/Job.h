// What a back end is given: one program, and where its results go.
#pragma once

#include "Plan/Program.h"
#include "Platform/Extremes.h"
#include "Platform/HostMemory.h"

namespace eddyline {

/// Where one result goes: for each leaf, an array of tuples as Patch::index numbers them.
struct ResultTarget {
  std::vector<ArrayRef> leaves;
  std::shared_ptr<std::byte> memory; ///< Holds the arrays of all leaves.
  bool pinned = false;
  std::vector<std::int64_t> sizes = {}; ///< The number of tuples of each leaf.
  std::size_t firstExtremes = 0;        ///< Where the leaves' entries in Job::extremes start.

  std::byte* tuples(int leaf) const { return const_cast<std::byte*>(leaves[leaf].data); }
  std::size_t extremesOf(int leaf) const {
    return firstExtremes + leaf * (leaves[leaf].components + std::size_t{1});
  }
};

/// One pass with the fields of its program.
struct PassFields : PassView {
  std::vector<FieldRef> fields;
  AnyContext context;
  bool isOnlyPass;
  std::shared_ptr<const void> memory; ///< Keeps the blocks and fields of an only pass alive.
};

struct Job {
  const Program& program;
  const std::vector<ResultTarget>& results;
  double fill;
  int threads;
  /// Takes the share done, always on the calling thread. It aborts the job by throwing.
  std::function<void(double)> progress;
  /// The program's consumer, if it has one. It may read the fields that are not results.
  std::function<void(const PassFields&)> consume = {};
  /// If set, it may take the place of `consume`. It gets the fields as DenseArgs has them, and the
  /// number of their tuples.
  std::function<void(const DeviceContext&, const std::vector<FieldRef>&, std::int64_t)>
      consumeDense = {};
  bool onGpu = false; ///< Whether the patches' arrays and the results are in the GPU's memory.
  /// Unless it is null, the back end widens the results' extremes by all that it stores.
  std::vector<Extremes>* extremes = nullptr;

  const GridInput& grid() const { return program.grid; }

  /// What a stage writes at invalid samples.
  double fillOf(const Stage& stage) const {
    return program.writesResults(stage) ? fill : std::numeric_limits<double>::quiet_NaN();
  }

  /// Runs a stage over some blocks, given where each field of the program is.
  void sweep(const Stage& stage, AnyContext context, const PassView& pass,
             const std::vector<FieldRef>& fields, int firstBlock, int blocks) const {
    StageArgs args{pass,   fields[stage.input], fields[stage.origin],
                   {},     fillOf(stage),       firstBlock,
                   blocks, fields.data(),       pass.valid};
    for (std::size_t i = 0; i < std::min(stage.outputs.size(), std::size(args.outputs)); ++i)
      args.outputs[i] = stage.outputs[i] < 0 ? FieldRef{} : fields[stage.outputs[i]];
    if (stage.valid >= 0)
      args.valid = static_cast<std::uint32_t*>(fields[stage.valid].data);
    if (blocks > 0)
      stage.sweep(context, args);
  }
};

/// What loading found. Device code adds to it atomically.
struct LoadCounts {
  unsigned long long validSamples = 0;
  /// The bits of a double: the largest magnitude among valid samples if that is huge, and else 0.
  unsigned long long hugest = 0;
  /// Not 0 if a patch's own sample is unusable, but gets the results of another patch's copy.
  unsigned shadowed = 0;
  /// Not 0 if two copies of a sample hold different values. Only the GPU notes it, for its cache.
  unsigned differing = 0;
  DegenerateCounts degenerate = {}; ///< As the sweeps find them.

  LoadCounts& operator+=(const LoadCounts& other) {
    validSamples += other.validSamples;
    hugest = larger(hugest, other.hugest);
    shadowed |= other.shadowed;
    differing |= other.differing;
    degenerate.all += other.degenerate.all;
    degenerate.folded += other.degenerate.folded;
    return *this;
  }
};

struct JobReport {
  LoadCounts loaded;
  std::int64_t blocks = 0;
  std::int64_t uploadedBytes = 0;
  std::int64_t downloadedBytes = 0;
  std::int64_t deviceBytes = 0;
  int passes = 0;

  /// For jobs that run one after the other.
  JobReport& operator+=(const JobReport& other) {
    loaded += other.loaded;
    blocks += other.blocks;
    uploadedBytes += other.uploadedBytes;
    downloadedBytes += other.downloadedBytes;
    deviceBytes = larger(deviceBytes, other.deviceBytes);
    passes = larger(passes, other.passes);
    return *this;
  }
};

} // namespace eddyline
