#include "Domain/Halo.h"

#include "Domain/BoxTree.h"
#include "Domain/Domain.h"

#include <set>

namespace eddyline {
namespace {

/// Where the images of `cycle` lie, `turns` periods away.
Extent3 imagesAt(const Extent3& cycle, Index3 period, Index3 turns) {
  Extent3 box = cycle.shift(turns * period);
  // Where the last sample repeats the first, turns overlap by one sample. The nearer turn keeps it.
  for (int axis = 0; axis < 3; ++axis) {
    const int repeated = cycle.size(axis) - period[axis];
    box.lo[axis] += turns[axis] > 0 ? repeated : 0;
    box.hi[axis] -= turns[axis] < 0 ? repeated : 0;
  }
  return box;
}

/// Every number of turns whose images may lie in `box`.
Extent3 turnsTo(const Extent3& cycle, Index3 period, const Extent3& box) {
  Extent3 turns = Extent3::at({});
  for (int axis = 0; axis < 3; ++axis)
    if (period[axis] > 0) {
      turns.lo[axis] = -ceilDiv(std::max(cycle.lo[axis] - box.lo[axis], 0), period[axis]);
      turns.hi[axis] += ceilDiv(std::max(box.hi[axis] - cycle.hi[axis], 0), period[axis]);
    }
  return turns;
}

/// Adds `box` to `boxes`, and keeps no box that another contains.
void addBox(std::vector<Extent3>& boxes, const Extent3& box) {
  if (std::any_of(boxes.begin(), boxes.end(), [&](const Extent3& b) { return b.contains(box); }))
    return;
  boxes.erase(
      std::remove_if(boxes.begin(), boxes.end(), [&](const Extent3& b) { return box.contains(b); }),
      boxes.end());
  boxes.push_back(box);
}

} // namespace

std::vector<HaloEntry> planHalo(const GridInput::Placement& placed, const PatchStore& store,
                                Index3 reach, const Extent3& cycle) {
  const Lattice& lattice = *placed.lattice;
  const auto isLocal = [&](const Lattice::Member& m) { return store.isLocal(m.patch); };
  const bool allLocal = std::all_of(lattice.members.begin(), lattice.members.end(), isLocal);
  if (allLocal && lattice.period == Index3{})
    return {};

  const BoxTree tree(lattice.members, [](const auto& member) { return Box::of(member.extent); });
  std::set<std::pair<Index3, Index3>> readers;
  std::map<std::tuple<bool, int, Index3>, std::vector<Extent3>> needed;
  for (const Lattice::Member& reader : lattice.members) {
    if (!isLocal(reader) || !readers.emplace(reader.extent.lo, reader.extent.hi).second)
      continue;
    const Extent3 read = reader.extent.grow(reach);
    turnsTo(cycle, lattice.period, read).forEach([&](Index3 turns) {
      const bool image = turns != Index3{};
      const Index3 shift = turns * lattice.period;
      const Extent3 sought =
          (image ? read.intersect(imagesAt(cycle, lattice.period, turns)) : read).shift(-shift);
      if (sought.empty() || (!image && allLocal))
        return;
      tree.forEachMeeting(Box::of(sought), [&](int number) {
        if (const Lattice::Member& source = lattice.members[number]; image || !isLocal(source))
          addBox(needed[{image, number, shift}],
                 sought.intersect(source.extent).shift(-source.extent.lo));
      });
    });
  }

  std::vector<HaloEntry> entries;
  for (const auto& [key, boxes] : needed)
    for (const Extent3& box : boxes) {
      const Lattice::Member& source = lattice.members[std::get<1>(key)];
      entries.push_back({{source.patch, box},
                         placed.toGrid.after({source.extent.lo}),
                         {placed.toGrid.reorder(std::get<2>(key))}});
    }
  return entries;
}

GhostExchange::GhostExchange(Communicator& ranks, const Domain& domain, const GridInput& grid,
                             const ListSamples& samplesIn, Index3 depth)
    : ranks_(ranks) {
  std::vector<HaloEntry> wanted;
  for (const std::vector<HaloEntry>& entries : domain.planHalos(grid, depth, false))
    wanted.insert(wanted.end(), entries.begin(), entries.end());

  std::vector<Index3> arrivals;
  std::vector<std::size_t> counts;
  for (const std::vector<HaloEntry>& entries : domain.store().requests(wanted)) {
    std::map<Index3, Index3> byArrival; // Entries may overlap.
    for (const HaloEntry& entry : entries)
      for (const Index3 at : samplesIn(entry.home(entry.box)))
        byArrival[entry.move(at)] = at;
    for (const auto& [there, here] : byArrival) {
      arrivals.push_back(there);
      sent_.push_back(here);
    }
    counts.push_back(byArrival.size());
  }
  const std::vector<std::vector<std::size_t>> all = ranks.allGatherItems(counts);
  for (int peer = 0; peer < ranks.size(); ++peer)
    if (counts[peer] + all[peer][ranks.rank()] > 0)
      peers_.push_back({peer, counts[peer], all[peer][ranks.rank()]});
  ghosts_ = (*this)(arrivals);
}

template <class T>
std::vector<T> GhostExchange::operator()(const std::vector<T>& items) const {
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

template std::vector<double> GhostExchange::operator()(const std::vector<double>&) const;

} // namespace eddyline
