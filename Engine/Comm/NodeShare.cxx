#include "Comm/NodeShare.h"

#include <unistd.h>

#include <cmath>
#include <fstream>

namespace eddyline {

GpuShare shareGpus(const std::vector<std::vector<GpuUuid>>& seenByRank, int rank) {
  std::map<GpuUuid, int> users;
  int device = 0;
  for (const std::vector<GpuUuid>& seen : seenByRank) {
    const auto taken = std::min_element(seen.begin(), seen.end(),
                                        [&](auto& a, auto& b) { return users[a] < users[b]; });
    if (taken != seen.end())
      ++users[*taken];
    if (&seen == &seenByRank[rank])
      device = static_cast<int>(taken - seen.begin());
  }
  return {device, seenByRank[rank].empty() ? 1 : users[seenByRank[rank][device]]};
}

double cpuQuota(const std::filesystem::path& root) {
  double cores = INFINITY;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    // The process's own group and each above it may set a quota, in either version's files.
    const std::size_t first = line.find(':') + 1;
    const std::size_t last = line.find(':', first);
    const std::filesystem::path top = root / "sys/fs/cgroup" / line.substr(first, last - first);
    for (std::filesystem::path group = line.substr(last + 1);; group = group.parent_path()) {
      const std::filesystem::path folder = top / group.relative_path();
      double quota = 0;
      double period = 0;
      std::ifstream(folder / "cpu.max") >> quota >> period;
      std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
      std::ifstream(folder / "cpu.cfs_period_us") >> period;
      if (quota > 0 && period > 0)
        cores = std::min(cores, quota / period);
      if (!group.has_relative_path())
        break;
    }
  }
  return cores;
}

NodeShare::NodeShare(Communicator& all) {
  struct Place {
    std::array<char, 256> host;
    cpu_set_t cores;
  } mine{};
  gethostname(mine.host.data(), mine.host.size() - 1);
  sched_getaffinity(0, sizeof mine.cores, &mine.cores);
  host = mine.host.data();

  int neighbours = 0;
  int sharers = 0;
  for (Place& place : all.concatenate(std::vector{mine})) {
    CPU_AND(&place.cores, &place.cores, &mine.cores);
    neighbours += place.host == mine.host ? 1 : 0;
    sharers += place.host == mine.host && CPU_COUNT(&place.cores) > 0 ? 1 : 0;
  }
  // On a machine with more cores than a cpu_set_t holds, none are known.
  const int cores = sharers > 0 ? CPU_COUNT(&mine.cores) / sharers : OpenMp::maxThreads();
  static const double quota = std::ceil(cpuQuota());
  threads = std::clamp(static_cast<int>(std::min<double>(cores, quota / neighbours)), 1,
                       OpenMp::maxThreads());
}

} // namespace eddyline
