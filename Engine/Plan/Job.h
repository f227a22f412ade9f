// What a back end is given: the patches of one grid, and a program to run on them.
#pragma once

#include "Plan/Program.h"
#include "Platform/HostMemory.h"
#include "Domain/Patch.h"

#include <functional>
#include <memory>

namespace eddyline {

/// Patches in the coordinates of one block grid. Where they overlap with the same State, the
/// earlier one wins.
struct PatchSet {
  std::vector<Patch> patches;
  bool planar = false;

  Index3 edge() const { return planar ? PlaneBlock::edges() : VolumeBlock::edges(); }
  int blockSize() const { return planar ? PlaneBlock::size : VolumeBlock::size; }

  /// The blocks that `samples` layers of samples can reach into.
  Index3 inBlocks(Index3 samples) const {
    return Index3::generate([&](int axis) { return ceilDiv(samples[axis], edge()[axis]); });
  }
};

/// Where one result goes: for each leaf, an array that is laid out like the leaf's values.
struct ResultTarget {
  std::vector<ArrayRef> leaves;
  std::shared_ptr<HostMemory> memory; ///< Holds them all.
  bool pinned = false;

  std::byte* tuples(int leaf) const { return const_cast<std::byte*>(leaves[leaf].data); }
};

/// The blocks of one pass and their masks, in the memory of a back end.
struct PassGrid {
  TopologyView<3> topology;
  std::uint32_t* valid;
  /// Samples whose winning copy is in one of this rank's leaves, and in a block that this pass
  /// gives the results of. Over all ranks and passes, each sample is owned once.
  std::uint32_t* owned;
  std::uint32_t* gaps; ///< Only the CPU notes these.
  bool planar;
};

struct PassFields : PassGrid {
  std::vector<FieldRef> fields; ///< The program's.
  const std::byte* tables;
  bool isOnlyPass;
  /// Keeps all of that, in a job of one pass, until the back end's next job.
  std::shared_ptr<const void> memory;
};

struct Job {
  const PatchSet& input;
  const Program& program;
  const std::vector<ResultTarget>& results;
  double fill;
  int threads;
  std::size_t memoryLimit; ///< Bytes of device memory; 0 for most of what is free.
  /// Takes the share done, always on the calling thread. It aborts the job by throwing.
  std::function<void(double)> progress;
  /// If set, it is called after each pass, for the fields that are not results.
  std::function<void(const PassFields&)> inspect = {};
  /// With `wallState`, which only the CPU takes, blocks are also loaded for their gaps.
  State unusable = invalidState;

  /// The arguments of `stage` over some blocks, given where each field of the program is.
  StageArgs argsOf(const Stage& stage, const PassFields& pass, const std::vector<FieldRef>& fields,
                   int firstBlock, int blocks) const {
    StageArgs args{pass.topology, pass.valid, pass.planar, fields[stage.input],
                   fields[0],     {},         pass.tables, fill,
                   firstBlock,    blocks};
    for (std::size_t i = 0; i < stage.outputs.size(); ++i)
      args.outputs[i] = stage.outputs[i] < 0 ? FieldRef{} : fields[stage.outputs[i]];
    return args;
  }
};

/// What loading found. Device code adds to it atomically.
struct LoadCounts {
  unsigned long long validSamples = 0;
  /// Not 0 if an unflagged copy of a sample is invalid while another copy is valid.
  unsigned shadowed = 0;
  /// Not 0 if two copies of a sample hold different values.
  unsigned differing = 0;

  LoadCounts& operator+=(const LoadCounts& other) {
    validSamples += other.validSamples;
    shadowed |= other.shadowed;
    differing |= other.differing;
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
