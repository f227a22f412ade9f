#pragma once

#include "Plan/Backend.h"

namespace eddyline {

class CpuBackend : public Backend {
public:
  std::string name() const override { return "CPU"; }
  bool isGpu() const override { return false; }
  bool pin(HostMemory& /*memory*/, int /*threads*/) override { return false; }
  JobReport run(const Job& job) override;
  std::unique_ptr<Contourer> contourer(const ContourSetup& setup, const PassFields& pass) override;
  std::unique_ptr<GapSolver> gapSolver(const GapProblem& problem) override;

private:
  std::unique_ptr<HostMemory> blocks_; ///< Kept from job to job, as fresh pages are slow.
};

} // namespace eddyline
