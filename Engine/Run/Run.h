// One execution of a filter, from leaves to a report.
//
// An operator writes programs, and says where their fields go: store() makes arrays of them on the
// caller's leaves, and the sinks in this folder reduce, gather or contour them. Ranks, the back end
// and the traffic between host and GPU are the business of the run and its sinks alone.
#pragma once

#include "Domain/Halo.h"
#include "Domain/Levels/Levels.h"
#include "Run/Engine.h"
#include "Run/Fields.h"
#include "Run/Report.h"

#include <chrono>
#include <list>
#include <optional>

namespace eddyline {

enum class DeviceChoice { automatic, gpu, cpu };

/// An array of a filter's output.
struct ResultArray {
  FieldSpec spec;
  std::int64_t tuples = 0;
  std::byte* data = nullptr;
  std::shared_ptr<std::byte> memory = {}; ///< `data` is valid while a copy of this exists.
  /// If the array lies on a leaf, its axes from the fastest in memory to the slowest.
  Index3 order{{0, 1, 2}};
  /// The array's ranges as Extremes.h lists them, or null. They are complete when the run ends.
  std::shared_ptr<Extremes> extremes = {};

  void setExtremes(std::vector<Extremes> found) {
    const auto kept = std::make_shared<std::vector<Extremes>>(std::move(found));
    extremes = {kept, kept->data()};
  }
};

/// Where the caller's arrays are, if not on the host.
struct ArraysOnGpu {
  int device;
  void* stream; ///< The CUDA stream on which they become ready.
};

struct RunOptions : DomainOptions {
  /// If set, there is one leaf without flags, on one rank, and its results stay on that GPU.
  std::optional<ArraysOnGpu> onGpu;
  DeviceChoice device = DeviceChoice::automatic;
  std::size_t memoryLimit = 0; ///< Bytes of GPU memory; 0 for most of what is free.
  double fill = std::numeric_limits<double>::quiet_NaN(); ///< The result of invalid samples.
  bool findsRanges = false; ///< Whether results on the leaves get their ResultArray::extremes.
  /// Takes the share done, on the calling thread. It aborts the run by throwing.
  std::function<void(double)> progress = [](double) {};
  /// Takes a leaf's result, not yet filled in, and returns it as a later run would be given it, so
  /// the GPU can recognise it. Calls for different leaves come side by side.
  std::function<ArrayRef(int leaf, const ResultArray&)> receive;
};

/// What a sink asks of the passes that it is given.
struct SinkNeeds {
  int margin = 0;              ///< How many samples the sink reads beyond a pass's own.
  std::size_t sampleBytes = 0; ///< The sink's scratch memory for each sample.
  Index3 moreHalo{}; ///< Further layers of halo along the lattices' axes, seen in their own passes.
  int borrowed = 0;  ///< How many layers the sink reads beyond the borders of levels.
};

/// One pass as a sink gets it. Its valid samples are those that no stage has found degenerate.
struct SinkPass : PassFields {
  int grid;                      ///< The number of the pass's grid among Run::grids().
  std::vector<FieldRef> written; ///< The fields that the operator returned.
  /// Whether no sample has a neighbour in another pass or rank, or across a seam or periodic face.
  bool isSelfContained;
  /// `valid` with the degenerate samples, and with those that levels borrow for
  /// SinkNeeds::borrowed.
  std::uint32_t* validOrBorrowed = nullptr;
  std::shared_ptr<const Buffer<std::uint32_t>> memoryOfCells = {};
};

/// An operator's program for each grid, and the fields that it returned there.
struct Programs {
  std::vector<Program> all;
  std::vector<FieldNumbers> written;
  std::optional<SinkPass> kept = {}; ///< If one pass holds all blocks, the next sink gets it again.
  /// A sink that needs neither places nor masks may also take the first written field as plain
  /// tuples on the GPU, with NaN at invalid samples. It then gets no passes.
  std::function<void(const DeviceContext&, const FieldRef&, std::int64_t tuples)> takeDense = {};
};

/// Where the arrays of an output are made.
enum class Memory {
  host,   ///< On the host, for host code to write.
  pinned, ///< On the host, for the run's context to copy into.
  callers ///< Where the caller's arrays are, pinned or on its GPU, for the context to write.
};

/// Unless it says otherwise a call is collective. Several ranks use a run within one
/// Communicator::together(), so that an error of one ends the run on all.
class Run {
public:
  using WriteResults = std::function<void(Program&)>;

  /// The leaves and their arrays must outlive the run.
  Run(Engine& engine, Communicator& ranks, const NodeShare& node, const std::vector<Leaf>& leaves,
      RunOptions options);

  /// Calls `work()`, unless no rank has samples. If the device was left to the run and a GPU fails,
  /// all ranks call `work()` again, and the rank of that GPU then uses the CPU.
  void attempt(const std::function<void()>& work);

  /// Not collective. Has this rank compute results on a grid that the run itself has made.
  std::vector<ResultArray> storeOn(const Leaf& leaf, const DomainOptions& domain,
                                   const WriteResults& write);

  /// Not collective. Forbids the fall back to the CPU, because the GPU holds work of earlier steps.
  void keepDevice();
  /// Not collective. The options for another run that does `share` of what this one has left to do.
  RunOptions optionsOfPart(double share = 0);
  /// Not collective. Adds what such a part did to the report.
  void include(const Run& part);

  /// The largest magnitude among the valid samples last loaded, if that is huge; and else 0.
  double hugestValue() {
    return combine(bitCast<double>(report_.work.loaded.hugest), larger<double>);
  }

  Report finish();

  // The rest is for use within attempt().

  /// The grids, with halos at least `reach` deep. They are made anew only for a greater reach.
  const std::vector<GridInput>& grids(Reach reach = {});

  /// Runs the program that `write` makes for each grid. Its results go to RunOptions::receive.
  void store(const WriteResults& write);

  /// Has an operator write a program without results for each grid, for sinks to read.
  Programs write(const SinkNeeds& needs, const std::function<FieldNumbers(Program&)>& write);

  /// Runs the programs, as `share` of what is left to do, and calls `sink(context, pass)`.
  template <class Sink>
  void forEachPass(Programs& programs, double share, Sink sink) {
    compute(programs, share, [&](const SinkPass& pass) {
      std::visit([&](auto* context) { sink(*context, pass); }, pass.context);
    });
  }
  /// For the last sink of the programs, after which their memory is free.
  template <class Sink>
  void forEachPass(Programs&& programs, double share, Sink sink) {
    Programs last = std::move(programs);
    forEachPass(last, share, sink);
  }

  /// Every rank's value, combined.
  template <class T, class F>
  T combine(const T& mine, F operation) {
    return ranks_.combine(mine, operation);
  }

  /// Every rank's items, one rank after another.
  template <class T>
  std::vector<T> concatenate(std::vector<T> mine) {
    return ranks_.size() > 1 ? ranks_.concatenate(mine) : std::move(mine);
  }

  GhostExchange ghostsOf(const GridInput& grid, const GhostExchange::ListSamples& samplesIn,
                         Index3 depth = Index3::filled(1)) {
    return {ranks_, domain_, grid, samplesIn, depth};
  }

  /// For each tuple of a graph's halo, the number that its own rank has for it, or else -1.
  std::vector<int> haloOf(const MeshGraph& graph, const std::function<int(int sample)>& valueAt);

  // Nothing below is collective.

  const Domain& domain() const { return domain_; }
  /// The number of samples in this rank's leaves, counting each copy of a shared one.
  std::int64_t samplesHere() const;
  /// The depth of the halos of grids().
  Index3 reach() const { return reach_.all; }
  int threads() const { return node_.threads; }
  double fill() const { return options_.fill; }
  /// What finer lattices hide of one of grids().
  const Levels& levelsOf(int grid);
  /// Of a list with an entry for each grid, the one of a program's grid. It is null for the trial
  /// program without samples, from which the run learns how deep the halos have to be.
  template <class List>
  auto* entryFor(const Program& program, List& byGrid) const {
    return program.grid.lattices.empty() ? nullptr : &byGrid[&program.grid - grids_.back().data()];
  }

  void warn(const std::string& warning) { report_.warnings.push_back(warning); }
  /// Counts `share` of what is left as done. It throws if the user has aborted.
  void advance(double share);

  /// The context for work outside of passes, in which `purpose` can take that much memory. It
  /// also throws if there will be no room for `resultBytes` afterwards.
  AnyContext reserve(std::size_t bytes, const char* purpose, std::size_t resultBytes = 0);

  // The rest is for sinks, and not for operators.

  Communicator& ranks() const { return ranks_; }
  bool arraysAreOnGpu() const { return options_.onGpu.has_value(); }
  bool computesOnGpu() const { return backend_ != nullptr && backend_->isGpu(); }
  /// Throws unless the host has that much memory.
  void makeHostRoom(std::size_t bytes) { engine_.makeHostRoom(bytes); }
  /// Notes the bytes that a sink moved between the host and its context.
  void countTraffic(std::size_t uploaded, std::size_t downloaded);
  /// Gives the arrays one allocation, which later runs reuse for smaller or slightly larger arrays.
  void allocate(std::vector<ResultArray>& arrays, Memory memory);
  /// Moves arrays from the host to the GPU, if the caller's arrays are there.
  void deliver(std::vector<ResultArray>& arrays);

private:
  Backend& backend();
  void show(double share) { options_.progress(shown_ = std::max(shown_, share)); }
  void compute(Programs& programs, double share, const std::function<void(const SinkPass&)>& sink);
  /// Returns a target for each request, with its `memory` and `pinned` but no leaves yet.
  std::vector<ResultTarget> takeMemory(const std::vector<PoolRequest>& requests, Memory memory);
  void allocateResults(const std::vector<FieldSpec>& specs);

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Engine& engine_;
  Communicator& ranks_;
  const NodeShare& node_;
  const std::vector<Leaf>& leaves_;
  RunOptions options_;
  Domain domain_;
  GpuShare gpuShare_;
  Backend* backend_ = nullptr;
  std::list<std::vector<GridInput>> grids_; ///< One set for each depth of halos, the deepest last.
  Reach reach_;                             ///< The depth of the halos in the last set of grids.
  std::map<const GridInput*, Levels> levels_;
  std::vector<ResultTarget> targets_;
  std::shared_ptr<std::vector<Extremes>> extremes_; ///< Those of all targets, if they are wanted.
  double done_ = 0, shown_ = 0; ///< Shares of the work. `shown_` includes a job under way.
  Report report_;
};

} // namespace eddyline
