#include "Domain/OneBlock.h"

namespace eddyline {
namespace {

/// The block that patches form if they begin at `starts`, if seams connect all and leave no hole.
std::optional<OneBlock> fit(const Domain& domain, const std::vector<Index3>& starts) {
  const std::vector<PatchGeometry>& patches = domain.store().geometry();
  OneBlock block{};
  std::vector<int> reached{0};
  std::vector<bool> isReached(patches.size());
  isReached[0] = true;
  Boxes cores;
  Extent3 bounds{};
  for (std::size_t i = 0; i < reached.size(); ++i) {
    const int patch = reached[i];
    bounds = bounds.enclose(cores.emplace_back(patches[patch].core.shift(starts[patch])));
    for (const Seam& seam : domain.curved().charts()[patch].seams) {
      const IndexTransform toA = inSamples(seam.toA, patches[patch].thick);
      if (!(toA == IndexTransform{toA.shift}))
        continue;
      const Index3 apart = starts[patch] + toA.shift - starts[seam.b];
      if (apart == Index3{} && !isReached[seam.b])
        isReached[reached.emplace_back(seam.b)] = true;
      for (int axis = 0; axis < 3; ++axis)
        if (apart[axis] > 0 && apart == Index3::along(axis, apart[axis]))
          block.period[axis] = apart[axis];
    }
  }
  if (reached.size() < patches.size() || !without(bounds, cores).empty())
    return {};
  block.size = bounds.size();
  for (const Lattice& lattice : domain.lattices())
    block.shifts.push_back(starts[lattice.members[0].patch] - lattice.members[0].extent.lo -
                           bounds.lo);
  return block;
}

} // namespace

std::optional<OneBlock> OneBlock::of(const Domain& domain) {
  const std::vector<Lattice>& lattices = domain.lattices();
  if (lattices.size() == 1 && !lattices[0].curved) {
    const Extent3 samples = lattices[0].extent.intersect(lattices[0].cycle);
    return OneBlock{samples.size(), lattices[0].period, {-samples.lo}};
  }
  if (!std::all_of(lattices.begin(), lattices.end(),
                   [](const Lattice& lattice) { return lattice.curved.has_value(); }))
    return {};

  // The parts of one grid have their places in its extent. Other blocks get theirs from the seams.
  std::vector<Index3> given, found;
  for (const PatchGeometry& patch : domain.store().geometry()) {
    found.push_back(
        inSamples(domain.curved().atlas().members[given.size()].toFamily, patch.thick).shift);
    given.push_back(patch.start);
  }
  const std::optional<OneBlock> block = fit(domain, given);
  return block ? block : fit(domain, found);
}

} // namespace eddyline
