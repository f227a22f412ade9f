#pragma once

#include "Comm/NodeShare.h"
#include "Plan/Backend.h"

namespace eddyline {

/// Those that this process can use, by their number. Asking for them makes no CUDA context.
std::vector<GpuUuid> visibleGpus();

/// Empty if nothing speaks against it. Versions are CUDA's numbers, such as 12040; 0 for no driver.
inline std::string whyNoGpu(int driver, int runtime, bool noDevice) {
  if (driver == 0)
    return "This machine has no NVIDIA driver.";
  if (driver / 1000 < runtime / 1000)
    return text("The NVIDIA driver supports CUDA ", driver / 1000, ".", driver % 1000 / 10,
                ", and this build needs one for CUDA ", runtime / 1000, " or newer.");
  return noDevice ? "No NVIDIA GPU is visible to this process." : "";
}

/// Ranks on one GPU share its free memory equally. Throws a DeviceError if none can be used.
std::unique_ptr<Backend> openGpuBackend(GpuSeat seat);

} // namespace eddyline
