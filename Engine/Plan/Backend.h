#pragma once

#include "Grid/Error.h"
#include "Plan/Job.h"

#include <string>

namespace eddyline {

class Contourer;
class GapSolver;
struct ContourSetup;
struct GapProblem;

/// The GPU or the CPU, as the filters see them.
class Backend {
public:
  virtual ~Backend() = default;

  virtual std::string name() const = 0;
  virtual bool isGpu() const = 0;

  /// Readies memory to take results. Returns whether it is pinned.
  virtual bool pin(HostMemory& memory, int threads) = 0;

  /// Loads the job's patches into blocks, runs its program, and stores every result sample.
  virtual JobReport run(const Job& job) = 0;

  /// For a pass of one of this back end's jobs.
  virtual std::unique_ptr<Contourer> contourer(const ContourSetup& setup,
                                               const PassFields& pass) = 0;

  virtual std::unique_ptr<GapSolver> gapSolver(const GapProblem& problem) = 0;

  /// Lets go of what it has kept of the array with this identity. Any thread may call this.
  virtual void forget(std::uintptr_t /*identity*/) {}

  /// Device memory that it holds now.
  virtual std::size_t heldBytes() const { return 0; }
};

} // namespace eddyline
