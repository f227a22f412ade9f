// One execution of a filter, from leaves to a report. It is all that an operator sees of ranks,
// passes and back ends.
#pragma once

#include "Domain/Halo.h"
#include "Run/Engine.h"
#include "Run/Report.h"

#include <chrono>
#include <list>
#include <optional>

namespace eddyline {

enum class DeviceChoice { automatic, gpu, cpu };

/// Memory that holds a result.
struct ResultArray {
  FieldSpec spec;
  std::int64_t tuples = 0;
  std::byte* data = nullptr;
  std::shared_ptr<std::byte> memory = {}; ///< `data` is valid while a copy of this exists.
  /// Of a leaf's result: its axes, from the fastest in memory to the slowest.
  Index3 order{{0, 1, 2}};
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
  double fill = std::numeric_limits<double>::quiet_NaN();
  bool pinResults = true; ///< Without, a GPU's results take longer, and stay pageable.
  /// Takes the share done, on the calling thread. It aborts the run by throwing.
  std::function<void(double)> progress = [](double) {};
  /// Takes a leaf's result, not yet filled in, and returns it as a later run would be given it, so
  /// the GPU can recognise it. Calls for different leaves come side by side.
  std::function<ArrayRef(int leaf, const ResultArray&)> receive;
};

/// An operator's program for each grid.
struct Programs {
  std::vector<Program> all;
  std::optional<PassFields> onlyPass; ///< Kept by Run::compute(), if there are no results.
};

/// Unless it says otherwise a call is collective. Several ranks use it within one
/// Communicator::together(), so that an error of one ends the run on all.
class Run {
public:
  using Consume = std::function<void(const PassFields& pass, int grid)>;

  /// The leaves and their arrays must outlive the run.
  Run(Engine& engine, Communicator& ranks, const NodeShare& node, const std::vector<Leaf>& leaves,
      RunOptions options);

  /// Calls `work()`, unless no rank has samples. If the device was left to the run and a GPU fails,
  /// all ranks call it again, and that one then uses the CPU.
  void attempt(const std::function<void()>& work);

  /// For an operator that is one program.
  template <class Operator>
  void apply(const Operator& op) {
    attempt([&] {
      Programs programs = write([&](Program& program) { op.write(program); });
      compute(programs, 1);
    });
  }

  /// Not collective. From here on it stays on the back end that it uses, where it has kept
  /// something.
  void keepDevice();

  /// Not collective. For a run that does a part of this one's work, with this one's device.
  RunOptions optionsOfPart();
  /// Not collective. Adds what such a run did to the report.
  void include(const Run& part);

  /// The largest magnitude among the valid samples last loaded, if that is huge; and else 0.
  double hugestValue() {
    return combine(bitCast<double>(report_.work.loaded.hugest), larger<double>);
  }

  Report finish();

  // The rest is for use within attempt().

  /// Has an operator write its program for each grid, and fetches the halos that those reach into.
  /// Programs that reach no further than earlier ones of the run have the same grids as those.
  Programs write(const std::function<void(Program&)>& writeProgram);

  /// Runs the programs, as `share` of what is left to do. Results go to RunOptions::receive, and
  /// `consume` gets each pass. If they have no results and fit one pass, that pass is kept, and
  /// later calls only hand it to `consume`.
  void compute(Programs& programs, double share, const Consume& consume = {});

  /// Every rank's value, combined.
  template <class T, class F>
  T combine(const T& mine, F operation) {
    return ranks_.combine(mine, operation);
  }

  /// Every rank's items, one rank after another.
  template <class T>
  std::vector<T> concatenate(const std::vector<T>& mine) {
    return ranks_.size() > 1 ? ranks_.concatenate(mine) : mine;
  }

  /// Throws if another rank has failed or was aborted.
  void checkpoint() { ranks_.checkpoint(); }
  void appendOnFirst(std::byte* bytes, std::size_t size) { ranks_.appendOnFirst(bytes, size); }

  GhostExchange ghostsOf(const GridInput& grid, const GhostExchange::ListSamples& samplesIn) {
    return {ranks_, domain_, grid, samplesIn};
  }

  // Nothing below is collective.

  const Domain& domain() const { return domain_; }
  /// The number of samples in this rank's leaves, counting each copy of a shared one.
  std::int64_t samplesHere() const;
  bool isOnGpu() const { return options_.onGpu.has_value(); }
  int threads() const { return node_.threads; }
  int rank() const { return ranks_.rank(); }
  int rankCount() const { return ranks_.size(); }
  double fill() const { return options_.fill; }

  /// Has this rank alone do `work` on other leaves, as a part of this run. Returns the results of
  /// the first. It is for use outside of attempt().
  std::vector<ResultArray> runAside(const std::vector<Leaf>& leaves, const DomainOptions& domain,
                                    const std::function<void(Run&)>& work);
  void warn(const std::string& warning) { report_.warnings.push_back(warning); }
  /// Counts `share` of what is left as done.
  void advance(double share);

  /// The context for work outside of passes, in which `purpose` can take that much memory. It
  /// also throws if there will be no room for `resultBytes` afterwards.
  AnyContext reserve(std::size_t bytes, const char* purpose, std::size_t resultBytes = 0);
  /// Throws unless the host has that much memory.
  void makeHostRoom(std::size_t bytes) { engine_.makeHostRoom(bytes); }
  /// Notes what a consumer moved between the host and its context.
  void countTraffic(std::size_t uploaded, std::size_t downloaded);
  /// Gives the arrays one allocation, which later runs can reuse for smaller or slightly larger
  /// ones. Unless a consumer writes them `fromContext`, they are on the host, and need deliver().
  void allocate(std::vector<ResultArray>& arrays, bool fromContext);
  /// Moves arrays that were written on the host to where the caller's are.
  void deliver(std::vector<ResultArray>& arrays);

private:
  Backend& backend();
  void show(double share) { options_.progress(shown_ = std::max(shown_, share)); }
  /// Sets `memory` and `pinned`.
  std::vector<ResultTarget> takeMemory(const std::vector<PoolRequest>& requests, bool fromContext);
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
  Index3 reach_{};                          ///< The depth of the halos in the last set of grids.
  std::vector<ResultTarget> targets_;
  double done_ = 0, shown_ = 0; ///< Shares of the work; the second counts a job under way.
  Report report_;
};

/// The time steps of a run's input.
struct Steps {
  double now = 0; ///< The time that is asked for.
  int count = 0;  ///< 0 unless it is known beforehand.
  /// It rises, and is NaN past the last step.
  std::function<double(int step)> time;
  /// Collective, outside of Run::attempt(). Gives `work` a run over that step, on the same grid.
  std::function<void(int step, const std::function<void(Run&)>& work)> visit;
};

} // namespace eddyline
