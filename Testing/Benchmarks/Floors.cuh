// The speeds that the hardware allows, measured in the same process as what is compared with them.
#pragma once

#include "Grid/DeviceContext.cuh"
#include "Measure.h"

namespace eddyline::benchmark {

/// The median time of what `queue()` puts on the context's stream.
template <class F>
double deviceMilliseconds(const DeviceContext& context, F queue) {
  const Event start = makeEvent(0);
  const Event stop = makeEvent(0);
  return median(15, [&] {
    cudaEventRecord(start.get(), context.stream());
    queue();
    cudaEventRecord(stop.get(), context.stream());
    context.synchronise();
    float elapsed = 0;
    cudaEventElapsedTime(&elapsed, start.get(), stop.get());
    return double{elapsed};
  });
}

/// Bytes read plus bytes written per millisecond, by a large copy within the device.
inline double copyBandwidth(const DeviceContext& context) {
  const auto from = context.allocate<std::byte>(std::size_t{2} << 30);
  const auto to = context.allocate<std::byte>(from.size());
  return 2.0 * from.size() /
         deviceMilliseconds(context, [&] { context.copy(to.data(), from.data(), from.size()); });
}

} // namespace eddyline::benchmark
