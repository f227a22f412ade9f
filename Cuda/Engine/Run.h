// One execution of a filter, from leaves to a report.
#pragma once

#include "Engine/Engine.h"
#include "Engine/NodeShare.h"
#include "Engine/Operation.h"
#include "Engine/Report.h"

#include <chrono>
#include <optional>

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

/// One result for one leaf, not yet filled in.
struct ResultArray {
  /// Bytes before `data` that are the receiver's, say to keep `memory` in.
  static constexpr std::size_t headroom = 128;

  const ResultSpec& spec;
  int leaf;
  std::byte* data;
  const std::shared_ptr<HostMemory>& memory; ///< `data` is valid while a copy of this exists.
};

/// Takes a result, and returns it as a later run would be given it, so the GPU can recognise it.
/// Calls for different leaves come side by side.
using ReceiveResult = std::function<ArrayRef(const ResultArray&)>;

/// All calls are collective, and an error on any rank is thrown on all.
class Run {
public:
  /// The leaves and their arrays must outlive the run.
  Run(Engine& engine, Communicator& ranks, const std::vector<Leaf>& leaves, RunOptions options);

  /// Computes the operation's results for each leaf that has samples.
  void apply(const Operation& operation, const ReceiveResult& receive);

  Report finish();

  Domain& domain() { return domain_; }
  Communicator& ranks() const { return ranks_; }
  const RunOptions& options() const { return options_; }
  int threads() const { return node_.threads; }

  /// Not collective. Calls `work` with the chosen back end. If that was left to the run and the GPU
  /// fails, calls it again with the CPU.
  void onBackend(const std::function<JobReport(Backend&)>& work);

private:
  std::vector<ResultTarget> allocate(const std::vector<ResultSpec>& specs,
                                     const ReceiveResult& receive,
                                     std::vector<std::shared_ptr<HostMemory>>& memories);
  Backend* openGpu();

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Engine& engine_;
  Communicator& ranks_;
  const std::vector<Leaf>& leaves_;
  RunOptions options_;
  NodeShare node_;
  Domain domain_;
  Report report_;
};

/// A program with the input as field 0 and result n as field n + 1, and the operation's stages.
Program makeProgram(const Operation& operation, const Domain& domain, const GridInput& grid);

} // namespace eddyline
