#include "Gpu/CallersArrays.cuh"
#include "Platform/CallersGpu.h"

namespace eddyline {
namespace {

/// Results bypass the context: they are the caller's, and count against no limit. Also, cudaFree()
/// waits for the caller's kernels that still read them.
std::unique_ptr<Buffer<std::byte>> allocateResult(int device, std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, std::max<std::size_t>(bytes, 1)), "allocating results on the GPU");
  return std::make_unique<Buffer<std::byte>>(memory, bytes, [device](void* released) {
    const CallersGpu callers;
    cudaSetDevice(device);
    cudaFree(released);
  });
}

} // namespace

CallersArrays::CallersArrays(DeviceContext context)
    : context_(std::move(context)), results_(std::make_shared<FieldPool>([this](std::size_t bytes) {
        ++allocations_;
        return allocateResult(context_.device(), bytes);
      })) {}

void CallersArrays::waitFor(void* stream) const {
  context_.choose();
  check(cudaEventRecord(ready_.get(), static_cast<cudaStream_t>(stream)),
        "waiting for the caller's stream");
  check(cudaStreamWaitEvent(context_.stream(), ready_.get()), "waiting for the caller's stream");
}

std::vector<std::shared_ptr<std::byte>>
CallersArrays::takeResults(const std::vector<PoolRequest>& requests) {
  context_.choose();
  allocations_ = 0;
  std::vector<std::shared_ptr<std::byte>> taken;
  for (const auto& buffer : results_->take(requests))
    taken.emplace_back(buffer, buffer->data());
  // Libraries release an array as soon as the last kernel that reads it is queued, on any stream.
  if (allocations_ < requests.size())
    check(cudaDeviceSynchronize(), "waiting for the readers of earlier results");
  return taken;
}

void CallersArrays::checkArrays(const GridInput& grid) const {
  Patch::forEachArray(grid.patches[0], [&](const ArrayRef& array) {
    if (array.input != ArrayRef::positions && !context_.canRead(array.data))
      fail("An array is not in the memory of GPU ", context_.device(),
           ". Put all arrays on the same device.");
  });
}

std::optional<JobReport> CallersArrays::runInPlace(const Job& job) const {
  const Program& program = job.program;
  const GridInput& grid = job.grid();
  const Patch& patch = grid.patches[0]; // Any other patches are its periodic images.
  if (job.consume || program.stages.size() != 1 || !program.stages[0].inPlace || patch.hasStates())
    return {};

  const Buffer<InPlaceCounts> counts = context_.allocate<InPlaceCounts>(1);
  context_.clear(counts.data(), 1);
  InPlaceArgs args{
      context_, patch,        grid.toGrid(grid.lattices[0].lattice->period), program.tables.data(),
      job.fill, counts.data()};
  const Stage& stage = program.stages[0];
  for (std::size_t i = 0; i < stage.outputs.size(); ++i)
    if (stage.outputs[i] >= 0) {
      const FieldSpec& field = program.fields[stage.outputs[i]];
      args.outputs[i] = field.at(job.results[field.result].tuples(patch.leaf));
    }
  const bool done = stage.inPlace(args);
  const InPlaceCounts found = context_.read(counts.data());
  JobReport report;
  report.loaded.validSamples = patch.extent.count() - found.invalid;
  report.blocks = patch.extent.coarsen(grid.edge()).count();
  report.passes = 1;
  return done && found.gaveUp == 0 ? std::optional(report) : std::nullopt;
}

} // namespace eddyline
