#include "Bus.h"
#include "Gpu/Pipeline.cuh"
#include "Measure.h"

namespace eddyline::benchmark {

double busFloor(std::size_t upBytes, std::size_t downBytes) {
  const DeviceContext up;
  const DeviceContext down;
  HostMemory host(upBytes + downBytes);
  if (!pinHostMemory(host, 0, 16))
    fail("The floor's memory could not be pinned.");
  const auto device = up.allocate<std::byte>(upBytes + downBytes);
  up.synchronise();
  return median(7, [&] {
    return milliseconds([&] {
      up.copy(device.data(), host.data(), upBytes);
      down.copy(host.data() + upBytes, device.data() + upBytes, downBytes);
      up.synchronise();
      down.synchronise();
    });
  });
}

std::size_t usedDeviceBytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "asking for the GPU's free memory");
  return total - free;
}

} // namespace eddyline::benchmark
