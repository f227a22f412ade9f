#pragma once

#include <cstddef>

namespace eddyline::benchmark {

/// Milliseconds to move these bytes up and down at once, between pinned memory and the GPU.
double busFloor(std::size_t upBytes, std::size_t downBytes);

/// Starts the CUDA context if it has not started.
std::size_t usedDeviceBytes();

} // namespace eddyline::benchmark
