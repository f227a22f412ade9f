#include "Comm/NodeShare.h"

#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace eddyline {

NodeShare::NodeShare(Communicator& all) {
  struct Seat {
    std::array<char, 256> host;
    cpu_set_t cores;
  } mine{};
  gethostname(mine.host.data(), mine.host.size() - 1);
  sched_getaffinity(0, sizeof mine.cores, &mine.cores);
  host = mine.host.data();

  int sharers = 0;
  const std::vector<std::vector<Seat>> seats = all.allGatherItems(std::vector{mine});
  for (int other = 0; other < all.size(); ++other) {
    Seat seat = seats[other][0];
    if (seat.host != mine.host)
      continue;
    ++ranks;
    rank += other < all.rank() ? 1 : 0;
    CPU_AND(&seat.cores, &seat.cores, &mine.cores);
    sharers += CPU_COUNT(&seat.cores) > 0 ? 1 : 0;
  }
  threads = omp_get_max_threads();
  if (sharers > 1)
    threads = std::clamp(CPU_COUNT(&mine.cores) / sharers, 1, threads);
}

} // namespace eddyline
