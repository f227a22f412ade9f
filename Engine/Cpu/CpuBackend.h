#pragma once

#include "Grid/HostContext.h"
#include "Plan/Backend.h"

namespace eddyline {

class CpuBackend : public Backend {
public:
  CpuBackend();

  std::string name() const override { return "CPU"; }
  void begin(int threads, std::size_t /*memoryLimit*/) override { context_ = HostContext(threads); }
  AnyContext context() const override { return &context_; }
  JobReport run(const Job& job) override;

private:
  HostContext context_;
  std::shared_ptr<FieldPool> spares_; ///< Field memory is reused, since fresh pages are slow.
};

} // namespace eddyline
