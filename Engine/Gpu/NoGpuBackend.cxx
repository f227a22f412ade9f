// Takes the place of all other files here in a build without CUDA.
#include "Gpu/GpuBackend.h"

namespace eddyline {

std::unique_ptr<Backend> openGpuBackend(int /*nodeRank*/, int /*nodeRanks*/) {
  throw DeviceError("This build of Eddyline has no CUDA code: " EDDYLINE_WHY_NO_CUDA ".");
}

} // namespace eddyline
