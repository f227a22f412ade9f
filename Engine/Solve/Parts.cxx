#include "Solve/Parts.h"

#include "Platform/DisjointSets.h"

namespace eddyline::laplace {
namespace {

/// Least squares, by elimination. A ramp of which the others leave nothing gets no slope.
PartFit fitOf(PartSums sums, int ramps) {
  auto& rows = sums.products;
  bool isFree[3] = {};
  for (int ramp = 0; ramp < ramps; ++ramp) {
    isFree[ramp] = rows[ramp][ramp + 1] > 1e-8 * sums.lengths[ramp];
    for (int other = 0; other < ramps && isFree[ramp]; ++other) {
      const double factor = other != ramp ? rows[other][ramp + 1] / rows[ramp][ramp + 1] : 0;
      for (int i = 0; i < 4; ++i)
        rows[other][i] -= factor * rows[ramp][i];
    }
  }
  PartFit fit{sums.set, sums.values[0], {}};
  for (int ramp = 0; ramp < ramps; ++ramp) {
    fit.slopes[ramp] = isFree[ramp] ? rows[ramp][0] / rows[ramp][ramp + 1] : 0;
    fit.mean += fit.slopes[ramp] * sums.values[ramp + 1];
  }
  fit.mean = sums.volume > 0 ? fit.mean / sums.volume : 0;
  return fit;
}

/// Adds up the sums of one set that follow each other.
std::vector<PartSums> joinRuns(const std::vector<PartSums>& sums) {
  std::vector<PartSums> joined;
  for (const PartSums& more : sums)
    if (joined.empty() || joined.back().set != more.set)
      joined.push_back(more);
    else
      joined.back() += more;
  return joined;
}

} // namespace

std::vector<PartFit> fitParts(Run& run, const std::vector<PartSums>& sums,
                              const std::vector<Link>& links, int ramps) {
  std::vector<PartSums> mine = joinRuns(sums); // Far fewer are then left to sort.
  std::stable_sort(mine.begin(), mine.end(),
                   [](const auto& a, const auto& b) { return a.set < b.set; });
  mine = joinRuns(mine);

  std::vector<PartSums> all = run.concatenate(mine);
  const auto numberOf = [&](std::int64_t set) {
    return static_cast<int>(lastReached(all.data(), all.size(),
                                        [&](const PartSums& other) { return other.set <= set; }) -
                            all.data());
  };
  std::vector<int> parents(all.size());
  std::iota(parents.begin(), parents.end(), 0);
  const DisjointSets parts{parents.data()};
  for (const auto& [a, b] : run.concatenate(links))
    parts.unite(numberOf(a), numberOf(b));
  for (int set = 0; set < static_cast<int>(all.size()); ++set)
    if (parts.find(set) != set)
      all[parts.find(set)] += all[set];

  std::vector<PartFit> fits;
  for (const PartSums& own : mine)
    fits.emplace_back(fitOf(all[parts.find(numberOf(own.set))], ramps)).set = own.set;
  return fits;
}

} // namespace eddyline::laplace
