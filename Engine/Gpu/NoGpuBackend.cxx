// Takes the place of the CUDA files in a build without CUDA.
#include "Gpu/GpuBackend.h"

namespace eddyline {

std::vector<GpuUuid> visibleGpus() {
  return {};
}

std::unique_ptr<Backend> openGpuBackend(GpuShare /*share*/) {
  throw DeviceError("This build of Eddyline has no CUDA code: " EDDYLINE_WHY_NO_CUDA ".");
}

} // namespace eddyline
