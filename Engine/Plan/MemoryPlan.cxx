#include "Plan/MemoryPlan.h"

#include "Grid/Error.h"

namespace eddyline {
namespace {

/// What one block sends over the bus, both ways.
std::size_t busBytes(const Job& job) {
  return job.input.blockSize() *
         (job.program.fields[0].sampleBytes() + job.program.sampleBytes(true));
}

/// Large enough to fill the bus, and small enough that staging stays a small part of the job.
std::size_t stepBytes(const Job& job, const Occupancy& occupancy) {
  const std::size_t total = occupancy.all.count(occupancy.all.bounds()) * busBytes(job);
  const std::size_t inputBytes = job.input.blockSize() * job.program.fields[0].sampleBytes();
  return std::clamp(total / 160, mebibyte,
                    std::min(14 * mebibyte, 6 * mebibyte * busBytes(job) / inputBytes));
}

} // namespace

MemoryPlan::MemoryPlan(const Job& job, const Occupancy& occupancy, std::size_t budget, int slots)
    : blockBytes(job.input.blockSize() *
                     (job.program.sampleBytes(false) + job.program.sampleBytes(true) +
                      job.program.scratchBytes) +
                 job.input.blockSize() / 4 + Topology<3>::bytesPerBlock),
      fixedBytes(job.program.tables.size() + sizeof(LoadCounts)),
      stagingBytes(std::min(budget / 4, 2 * slots * stepBytes(job, occupancy))),
      stepBlocks(static_cast<int>(std::max<std::size_t>(
          std::min(stepBytes(job, occupancy), budget / 64) / busBytes(job), 1))),
      passes(occupancy, job.input.inBlocks(job.program.reach),
             static_cast<std::int64_t>((budget - std::min(budget, stagingBytes + fixedBytes)) /
                                       blockBytes)) {
  if (gridBytes() + stagingBytes <= budget)
    return;
  const std::size_t needed = ceilDiv(gridBytes() / 3 * 4 + 4, mebibyte);
  if (budget == job.memoryLimit)
    fail("MemoryLimit is ", budget / mebibyte, " MiB, but the smallest pass needs ", needed,
         " MiB. Raise it, or set it to 0.");
  throw DeviceError(text("The GPU has ", budget / mebibyte,
                         " MiB to spare, but the smallest pass needs ", needed, " MiB."));
}

} // namespace eddyline
