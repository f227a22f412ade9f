// Takes the place of all other files here in a build without CUDA.
#include "Device/DeviceBackend.h"

namespace eddyline {

std::unique_ptr<Backend> openDeviceBackend(int /*nodeRank*/, int /*nodeRanks*/) {
  throw DeviceError("This build of Eddyline has no CUDA code, because nvcc was not found.");
}

} // namespace eddyline
