#pragma once

#include "Comm/NodeShare.h"
#include "Plan/Backend.h"

namespace eddyline {

/// The GPUs that this process can use, by device number. Asking for them makes no CUDA context.
std::vector<GpuUuid> visibleGpus();

/// Explains why opening a GPU failed with `error`. Versions are CUDA's numbers, such as 12040, or 0
/// for no driver. A driver of the build's major version is enough, unless it has to compile PTX.
inline std::string whyNoGpu(int driver, int runtime, bool noDevice, const std::string& error) {
  if (driver == 0)
    return "This machine has no NVIDIA driver.";
  if (noDevice)
    return "No NVIDIA GPU is visible to this process.";
  return driver >= runtime
             ? error
             : text("The NVIDIA driver supports CUDA ", driver / 1000, ".", driver % 1000 / 10,
                    ", and this build was made with CUDA ", runtime / 1000, ".",
                    runtime % 1000 / 10, ", so a newer driver may be needed. ", error);
}

/// Ranks on one GPU share its free memory equally. Throws a DeviceError if no GPU can be used.
std::unique_ptr<Backend> openGpuBackend(GpuShare share);

} // namespace eddyline
