#include "Comm/NodeShare.h"

#include "Platform/Limits.h"

#include <unistd.h>

#include <cmath>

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
  // On a machine with more cores than a cpu_set_t holds, the affinity is unknown.
  const int cores = sharers > 0 ? CPU_COUNT(&mine.cores) / sharers : OpenMp::maxThreads();
  static const double quota = std::ceil(cpuQuota());
  threads = std::clamp(static_cast<int>(std::min<double>(cores, quota / neighbours)), 1,
                       OpenMp::maxThreads());
}

} // namespace eddyline
