// One execution of a filter, from leaves to a report.
#pragma once

#include "Run/Engine.h"
#include "Comm/NodeShare.h"
#include "Run/Operation.h"
#include "Run/Report.h"

#include <chrono>

namespace eddyline {

enum class DeviceChoice { automatic, gpu, cpu };

struct RunOptions : DomainOptions {
  DeviceChoice device = DeviceChoice::automatic;
  std::size_t memoryLimit = 0; ///< Bytes of GPU memory; 0 for most of what is free.
  double fill = std::numeric_limits<double>::quiet_NaN();
  bool pinResults = true; ///< Without, a GPU's results take longer, and stay pageable.
  /// Takes the share done, on the calling thread. It aborts the run by throwing.
  std::function<void(double)> progress = [](double) {};
};

/// Memory that holds a result.
struct ResultArray {
  static constexpr std::size_t alignment = 128;

  ResultSpec spec;
  std::int64_t tuples = 0;
  std::byte* data = nullptr;
  std::shared_ptr<HostMemory> memory = {}; ///< `data` is valid while a copy of this exists.
};

/// Takes a leaf's result, not yet filled in, and returns it as a later run would be given it, so
/// the GPU can recognise it. Calls for different leaves come side by side.
using ReceiveResult = std::function<ArrayRef(int leaf, const ResultArray&)>;

/// Throws unless each has a name of its own.
void checkNames(const std::vector<ResultSpec>& specs);

/// Unless it says otherwise a call is collective. Several ranks use it within one
/// Communicator::together(), so that an error of one ends the run on all.
class Run {
public:
  /// The leaves and their arrays must outlive the run.
  Run(Engine& engine, Communicator& ranks, NodeShare node, const std::vector<Leaf>& leaves,
      RunOptions options);

  /// Computes the operation's results for each leaf that has samples.
  void apply(const Operation& operation, const ReceiveResult& receive);

  Report finish();

  // The rest is for filters that are more than an Operation.

  Domain& domain() { return domain_; }
  Engine& engine() const { return engine_; }
  Communicator& ranks() const { return ranks_; }
  const RunOptions& options() const { return options_; }
  int threads() const { return node_.threads; }
  void warn(const std::string& warning) { report_.warnings.push_back(warning); }

  /// Calls `work` as Communicator::together() does. If the device was left to the run and a GPU
  /// fails, all ranks call it again, and that one's backend() is then the CPU.
  void attempt(const std::function<JobReport()>& work);

  /// Not collective, and only within attempt().
  Backend& backend();

  /// Not collective. Memory for each result of each of this rank's leaves.
  std::vector<ResultTarget> allocate(const std::vector<ResultSpec>& specs,
                                     const ReceiveResult& receive);

  /// Not collective. A job that is `share` of the run, from `done` on.
  Job makeJob(const PatchSet& input, const Program& program,
              const std::vector<ResultTarget>& targets, double done, double share) const;

private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Engine& engine_;
  Communicator& ranks_;
  const std::vector<Leaf>& leaves_;
  RunOptions options_;
  NodeShare node_;
  Domain domain_;
  Report report_;
  Backend* backend_ = nullptr;
};

} // namespace eddyline
