#include "Platform/Limits.h"

#include "Grid/Buffer.h"
#include "Grid/Error.h"
#include "Index/Portable.h"

#include <atomic>
#include <cmath>
#include <fstream>

namespace eddyline {
namespace {

namespace fs = std::filesystem;

/// Calls `visit(folder)` for the process's control groups (cgroup v1 or v2) and their ancestors.
template <class F>
void forEachControlGroup(const fs::path& root, F visit) {
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::size_t first = line.find(':') + 1;
    const std::size_t last = line.find(':', first);
    const fs::path top = root / "sys/fs/cgroup" / line.substr(first, last - first);
    for (fs::path group = line.substr(last + 1);; group = group.parent_path()) {
      visit(top / group.relative_path());
      if (!group.has_relative_path())
        break;
    }
  }
}

/// The number that a file starts with, or 0.
double numberIn(const fs::path& file) {
  double number = 0;
  std::ifstream(file) >> number;
  return number;
}

/// The sum of the numbers that follow any of the words `keys` in a file.
double sumIn(const fs::path& file, std::initializer_list<std::string> keys) {
  std::ifstream in(file);
  double sum = 0;
  for (std::string word; in >> word;)
    if (double number = 0; std::count(keys.begin(), keys.end(), word) > 0 && in >> number)
      sum += number;
  return sum;
}

} // namespace

double cpuQuota(const fs::path& root) {
  double cores = INFINITY;
  forEachControlGroup(root, [&](const fs::path& folder) {
    double quota = 0;
    double period = 0;
    std::ifstream(folder / "cpu.max") >> quota >> period;
    std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
    if (quota > 0 && period > 0)
      cores = std::min(cores, quota / period);
  });
  return cores;
}

double availableMemory(const fs::path& root) {
  const double ofMachine = 1024 * sumIn(root / "proc/meminfo", {"MemAvailable:", "SwapFree:"});
  double bytes = ofMachine > 0 ? ofMachine : INFINITY;
  forEachControlGroup(root, [&](const fs::path& folder) {
    // A group's use includes cached files, which the kernel drops when it needs the room.
    const auto limitBy = [&](const char* limit, const char* use, const std::string& prefix) {
      if (const double most = numberIn(folder / limit); most > 0)
        bytes = std::min(bytes, most - numberIn(folder / use) +
                                    sumIn(folder / "memory.stat",
                                          {prefix + "active_file", prefix + "inactive_file"}));
    };
    limitBy("memory.max", "memory.current", "");
    limitBy("memory.limit_in_bytes", "memory.usage_in_bytes", "total_");
  });
  return std::max(bytes, 0.0);
}

void requireHostMemory(std::size_t bytes) {
  constexpr std::size_t between = 64 * mebibyte; // Bytes requested from one check to the next.
  static std::atomic<std::size_t> unseen = 0;
  if ((unseen += bytes) < between)
    return;
  unseen = 0;
  if (const double available = availableMemory(); 1.0 * bytes + between > available)
    fail("There is too little host memory: another ", ceilDiv(bytes, mebibyte),
         " MiB are needed, and ", static_cast<std::size_t>(available / mebibyte),
         " MiB are available. Ask for fewer results, or use fewer samples or more nodes.");
}

} // namespace eddyline
