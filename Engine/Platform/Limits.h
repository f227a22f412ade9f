// The CPU time and memory that the machine and the control groups leave to this process.
#pragma once

#include <filesystem>

namespace eddyline {

/// The cores' worth of time that the control groups allow, or infinity.
double cpuQuota(const std::filesystem::path& root = "/");

/// The bytes that this process can still fill before the kernel ends it, or infinity if unknown.
double availableMemory(const std::filesystem::path& root = "/");

/// Throws unless `bytes` more bytes are available. Linux grants memory that it does not have, and
/// kills the process that fills it. Small requests are added up, and checked only now and then.
void requireHostMemory(std::size_t bytes);

} // namespace eddyline
