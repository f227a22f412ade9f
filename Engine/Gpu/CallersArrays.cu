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

std::size_t CallersPatches::bytes() const {
  std::size_t sum = 0;
  for (const auto& copy : points)
    sum += copy->bytes();
  return sum;
}

CallersPatches CallersArrays::patchesOf(const GridInput& grid,
                                        const std::function<void(std::size_t)>& makeRoom) {
  const Patch& own = *std::find_if(grid.patches.begin(), grid.patches.end(),
                                   [](const Patch& patch) { return patch.leaf >= 0; });
  CallersPatches patches{grid.patches, {}};
  std::vector<Points> points;
  Patch::forEachArray(own, [&](const ArrayRef& array) {
    if (array.input != ArrayRef::positions) {
      if (!context_.canRead(array.data))
        fail("An array is not in the memory of GPU ", context_.device(),
             ". Put all arrays on the same device.");
      return;
    }
    // The copy has the whole span of memory, so that the strides of all patches still hold.
    std::int64_t lowest = own.offsetsIn(array)(own.extent.lo), bytes = array.tupleBytes();
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t across = array.stride[axis] * (own.extent.size(axis) - 1);
      lowest += std::min<std::int64_t>(across, 0);
      bytes += std::abs(across);
    }
    const auto known = std::find_if(points_.begin(), points_.end(), [&](const Points& old) {
      return std::tie(old.array.identity, old.array.part, old.array.type, old.array.components,
                      old.array.stride) ==
             std::tie(array.identity, array.part, array.type, array.components, array.stride);
    });
    std::shared_ptr<const Buffer<std::byte>> copy = known != points_.end() ? known->copy : nullptr;
    if (!copy) {
      releasePoints();
      makeRoom(bytes);
      copy = std::make_shared<Buffer<std::byte>>(context_.allocate<std::byte>(bytes));
      context_.copy(copy->data(), array.data + lowest, bytes);
      context_.synchronise();
      patches.uploadedBytes += bytes;
    }
    points.push_back({array, patches.points.emplace_back(copy)});
    for (Patch& patch : patches.all)
      patch.values[&array - own.values.data()].data = copy->data() - lowest;
  });
  if (!points.empty())
    points_ = std::move(points);
  return patches;
}

} // namespace eddyline
