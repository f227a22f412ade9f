#include "Domain/Halo.h"

#include "Domain/BoxTree.h"

#include <map>

namespace eddyline {
namespace {

/// The samples that `turns` periods from the lattice's own are images of others.
Extent3 imagesAt(const Lattice& lattice, Index3 turns) {
  Extent3 box = lattice.cycle.shift(turns * lattice.period);
  // Where the last sample repeats the first, the turns overlap by one sample. The nearer keeps it.
  for (int axis = 0; axis < 3; ++axis) {
    const int repeated = lattice.cycle.size(axis) - lattice.period[axis];
    box.lo[axis] += turns[axis] > 0 ? repeated : 0;
    box.hi[axis] -= turns[axis] < 0 ? repeated : 0;
  }
  return box;
}

/// Every number of turns whose images may lie in `box`.
Extent3 turnsTo(const Lattice& lattice, const Extent3& box) {
  Extent3 turns = Extent3::at({});
  for (int axis = 0; axis < 3; ++axis)
    if (const int period = lattice.period[axis]; period > 0) {
      turns.lo[axis] = -ceilDiv(std::max(lattice.cycle.lo[axis] - box.lo[axis], 0), period);
      turns.hi[axis] += ceilDiv(std::max(box.hi[axis] - lattice.cycle.hi[axis], 0), period);
    }
  return turns;
}

/// Adds `box` to `boxes`, and leaves none that another contains.
void addBox(std::vector<Extent3>& boxes, const Extent3& box) {
  if (std::any_of(boxes.begin(), boxes.end(), [&](const Extent3& b) { return b.contains(box); }))
    return;
  boxes.erase(
      std::remove_if(boxes.begin(), boxes.end(), [&](const Extent3& b) { return box.contains(b); }),
      boxes.end());
  boxes.push_back(box);
}

} // namespace

std::vector<HaloPart> findHalo(const Lattice& lattice, const PatchStore& store, Index3 reach) {
  const auto isLocal = [&](const Lattice::Member& m) { return store.isLocal(m.patch); };
  const bool allLocal = std::all_of(lattice.members.begin(), lattice.members.end(), isLocal);
  if (allLocal && lattice.period == Index3{})
    return {};

  std::vector<Box> boxes;
  for (const Lattice::Member& member : lattice.members)
    boxes.push_back(Box::of(member.extent));
  const BoxTree tree(boxes);

  std::map<std::tuple<bool, int, Index3>, std::vector<Extent3>> needed;
  for (const Lattice::Member& reader : lattice.members) {
    if (!isLocal(reader))
      continue;
    const Extent3 read = reader.extent.grow(reach);
    turnsTo(lattice, read).forEach([&](Index3 turns) {
      const bool image = turns != Index3{};
      const Index3 shift = turns * lattice.period;
      const Extent3 sought =
          (image ? read.intersect(imagesAt(lattice, turns)) : read).shift(-shift);
      if (sought.empty() || (!image && allLocal))
        return;
      tree.forEachMeeting(Box::of(sought), [&](int number) {
        const Lattice::Member& source = lattice.members[number];
        if (image || !isLocal(source))
          addBox(needed[{image, source.patch, source.extent.lo + shift}],
                 sought.intersect(source.extent).shift(-source.extent.lo));
      });
    });
  }

  std::vector<HaloPart> parts;
  for (const auto& [key, list] : needed)
    for (const Extent3& box : list)
      parts.push_back({{std::get<1>(key), box}, std::get<2>(key), std::get<0>(key)});
  return parts;
}

} // namespace eddyline
