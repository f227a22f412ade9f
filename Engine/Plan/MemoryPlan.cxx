#include "Plan/MemoryPlan.h"

#include "Grid/Error.h"

namespace eddyline {
namespace {

std::size_t inputBytes(const Program& program) {
  std::size_t sum = 0;
  for (int input = 0; input < program.inputs(); ++input)
    sum += program.fields[input].sampleBytes();
  return sum;
}

/// The bytes that one block sends over the bus, both ways together.
std::size_t busBytes(const Program& program) {
  return program.grid.blockSize() * (inputBytes(program) + program.sampleBytes(true));
}

/// The size of a round: enough to fill the bus, while staging stays a small part of the job.
std::size_t roundBytes(const Program& program, const Occupancy& occupancy) {
  const std::size_t total = occupancy.all.count(occupancy.all.bounds()) * busBytes(program);
  const std::size_t upBytes = program.grid.blockSize() * inputBytes(program);
  // Queueing a round takes as long as moving 2 MiB, so a small job gets fewer rounds.
  return std::clamp(std::max(total / 160, std::min(total / 40, 4 * mebibyte)), mebibyte,
                    std::min(14 * mebibyte, 6 * mebibyte * busBytes(program) / upBytes));
}

} // namespace

MemoryPlan::MemoryPlan(const Program& program, const Occupancy& occupancy, std::size_t budget,
                       bool isLimit, int slots, std::size_t listedBytes)
    : blockBytes(program.grid.blockSize() *
                     (program.sampleBytes(false) + program.sampleBytes(true) +
                      program.consumer.sampleBytes) +
                 program.grid.blockSize() / 8 * PassView::masks + Topology<3>::bytesPerBlock),
      fixedBytes(program.tables.size() + program.heldBytes + listedBytes + sizeof(LoadCounts)),
      stagingBytes(std::min(budget / 4, 2 * slots * roundBytes(program, occupancy))),
      roundBlocks(static_cast<int>(std::max<std::size_t>(
          std::min(roundBytes(program, occupancy), budget / 64) / busBytes(program), 1))),
      passes(occupancy, program.grid.inBlocks(program.reach()),
             static_cast<double>(budget - std::min(budget, stagingBytes + fixedBytes)) /
                 blockBytes) {
  if (gridBytes() + stagingBytes <= budget)
    return;
  const std::size_t needed = ceilDiv(gridBytes() / 3 * 4 + 4, mebibyte);
  if (isLimit)
    fail("MemoryLimit is ", budget / mebibyte, " MiB, but the smallest pass needs ", needed,
         " MiB. Raise it, or set it to 0.");
  throw DeviceError(text("The GPU has ", budget / mebibyte,
                         " MiB to spare, but the smallest pass needs ", needed, " MiB."));
}

} // namespace eddyline
