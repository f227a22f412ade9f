#include "Comm/NodeShare.h"

#include <unistd.h>

#include <cmath>
#include <fstream>

namespace eddyline {

GpuSeat shareGpus(const std::vector<std::vector<GpuUuid>>& seenByRank, int rank) {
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
  struct Seat {
    std::array<char, 256> host;
    cpu_set_t cores;
  } mine{};
  gethostname(mine.host.data(), mine.host.size() - 1);
  sched_getaffinity(0, sizeof mine.cores, &mine.cores);
  host = mine.host.data();

  int sharers = 0;
  for (Seat& seat : all.concatenate(std::vector{mine})) {
    CPU_AND(&seat.cores, &seat.cores, &mine.cores);
    sharers += seat.host == mine.host && CPU_COUNT(&seat.cores) > 0 ? 1 : 0;
  }
  static const double quota = std::ceil(cpuQuota());
  const auto cores = static_cast<int>(std::min<double>(CPU_COUNT(&mine.cores), quota));
  // On a machine with more cores than a cpu_set_t holds, none are known.
  threads =
      sharers > 0 ? std::clamp(cores / sharers, 1, omp_get_max_threads()) : omp_get_max_threads();
}

} // namespace eddyline
