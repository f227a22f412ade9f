// What the machine and the control groups of this process leave it.
#pragma once

#include <filesystem>

namespace eddyline {

/// The cores' worth of time that the control groups allow, or infinity.
double cpuQuota(const std::filesystem::path& root = "/");

/// The bytes that this process can still fill before the kernel ends it, or infinity if unknown.
double availableMemory(const std::filesystem::path& root = "/");

/// Throws unless so many more bytes are available. Linux grants memory that it does not have, and
/// kills the process that fills it. Small requests are looked at together.
void requireHostMemory(std::size_t bytes);

} // namespace eddyline
