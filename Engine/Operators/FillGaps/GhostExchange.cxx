#include "Operators/FillGaps/GhostExchange.h"

#include "Domain/BoxTree.h"

namespace eddyline {
namespace {

/// Where a sample arrives, and where it is here.
using Routes = std::map<Index3, Index3>;

/// Adds the samples that lie in or beside a patch of another rank, or of any across a periodic
/// face.
void findRoutes(const PatchStore& store, const GridInput& grid, const GridInput::Placement& placed,
                const GapRegion& region, std::vector<Routes>& byRank) {
  const Lattice& lattice = *placed.lattice;
  const auto isLocal = [&](const Lattice::Member& member) { return store.isLocal(member.patch); };
  if (lattice.period == Index3{} &&
      std::all_of(lattice.members.begin(), lattice.members.end(), isLocal))
    return;
  const auto extentOf = [&](const Lattice::Member& member) {
    return grid.place(placed, member.extent);
  };
  std::vector<Box> boxes;
  for (const Lattice::Member& member : lattice.members)
    boxes.push_back(Box::of(extentOf(member).grow(grid.toGrid(Index3::filled(1)))));
  const BoxTree tree(boxes);

  const Index3 period = grid.turn(lattice.period);
  const Extent3 turns =
      Extent3::at({}).grow(Index3::generate([&](int axis) { return period[axis] > 0 ? 1 : 0; }));
  for (const Lattice::Member& source : lattice.members)
    (isLocal(source) ? turns : Extent3{}).forEach([&](Index3 turn) {
      const Index3 shift = turn * period;
      const Extent3 offered = extentOf(source).shift(shift);
      tree.forEachMeeting(Box::of(offered), [&](int number) {
        const Lattice::Member& reader = lattice.members[number];
        if (shift == Index3{} && isLocal(reader))
          return;
        Routes& routes = byRank[store.geometry()[reader.patch].rank];
        region.forEachOwned(offered.intersect(extentOf(reader).grow(1)).shift(-shift),
                            [&](Index3 at) { routes[at + shift] = at; });
      });
    });
}

} // namespace

GhostExchange::GhostExchange(Communicator& ranks, const Domain& domain, const GridInput& grid,
                             const GapRegion& region)
    : ranks_(ranks) {
  std::vector<Routes> byRank(ranks.size());
  for (const GridInput::Placement& placed : grid.lattices)
    findRoutes(domain.store(), grid, placed, region, byRank);
  std::vector<std::size_t> counts;
  counts.reserve(byRank.size());
  for (const Routes& routes : byRank)
    counts.push_back(routes.size());
  const std::vector<std::vector<std::size_t>> all = ranks.allGatherItems(counts);
  for (int peer = 0; peer < ranks.size(); ++peer)
    if (counts[peer] + all[peer][ranks.rank()] > 0)
      peers_.push_back({peer, counts[peer], all[peer][ranks.rank()]});

  std::vector<Index3> arrivals;
  for (const Peer& peer : peers_)
    for (const auto& [there, here] : byRank[peer.rank]) {
      arrivals.push_back(there);
      sent_.push_back(here);
    }
  ghosts_ = swapItems(arrivals);
}

template <class T>
std::vector<T> GhostExchange::swapItems(const std::vector<T>& items) const {
  std::map<int, Communicator::Swap> swaps;
  const auto* next = reinterpret_cast<const std::byte*>(items.data());
  for (const Peer& peer : peers_) {
    swaps[peer.rank] = {{next, next + peer.sent * sizeof(T)}, Bytes(peer.received * sizeof(T))};
    next += peer.sent * sizeof(T);
  }
  ranks_.exchange(swaps);
  std::vector<T> received;
  for (const auto& [rank, swap] : swaps) {
    const auto* const first = reinterpret_cast<const T*>(swap.in.data());
    received.insert(received.end(), first, first + swap.in.size() / sizeof(T));
  }
  return received;
}

template std::vector<double> GhostExchange::swapItems(const std::vector<double>&) const;

} // namespace eddyline
