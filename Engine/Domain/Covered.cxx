#include "Domain/Covered.h"

#include "Domain/BoxTree.h"

namespace eddyline {
namespace {

double sampleVolume(const Lattice& lattice) {
  double volume = 1;
  for (int axis = 0; axis < 3; ++axis)
    volume *= lattice.flat(axis) ? 1 : norm(lattice.steps[axis]);
  return volume;
}

Index3 flatAxes(const Lattice& lattice) {
  return Index3::generate([&](int axis) { return lattice.flat(axis) ? 1 : 0; });
}

Covered coveredBy(const Lattice& coarse, const Lattice& fine, const Extent3& box, Index3 thick) {
  const Tensor<double> dual = dualOf(coarse.steps);
  Covered covered{};
  for (int axis = 0; axis < 3; ++axis) {
    double low = dot(dual[axis], fine.origin - coarse.origin);
    double high = low;
    for (int own = 0; own < 3; ++own) {
      const double slope = dot(dual[axis], fine.steps[own]);
      const double ends[2] = {slope * (box.lo[own] - thick[own] / 2.0),
                              slope * (box.hi[own] - 1 + thick[own] / 2.0)};
      low += std::min(ends[0], ends[1]);
      high += std::max(ends[0], ends[1]);
    }
    if (coarse.flat(axis) && thick[axis] != 0) { // One layer of cells is covered by any part of it.
      low -= 0.5 - 2 * positionTolerance;
      high += 0.5 - 2 * positionTolerance;
    }
    const auto index = [](double x) {
      return static_cast<int>(std::clamp(x, -2.0 * maxAxisSamples, 2.0 * maxAxisSamples));
    };
    covered.samples.lo[axis] = index(std::ceil(low - positionTolerance));
    covered.samples.hi[axis] = index(std::floor(high + positionTolerance)) + 1;
    covered.cubes.lo[axis] =
        coarse.flat(axis) ? covered.samples.lo[axis] : index(std::floor(low + positionTolerance));
    covered.cubes.hi[axis] =
        coarse.flat(axis) ? covered.samples.hi[axis] : index(std::ceil(high - positionTolerance));
  }
  return {covered.samples.intersect(coarse.extent), covered.cubes.intersect(coarse.extent)};
}

} // namespace

std::vector<Covered> findCovered(const Domain& domain, const Lattice& lattice, bool levels) {
  const std::vector<PatchGeometry>& patches = domain.store().geometry();
  const auto hasGhosts = [](const PatchGeometry& p) { return p.core.size() != p.size; };
  if (lattice.stretched || !(levels || std::any_of(patches.begin(), patches.end(), hasGhosts)))
    return {};
  const auto coreOf = [&](const Lattice::Member& member) {
    return patches[member.patch].core.shift(member.extent.lo);
  };
  const BoxTree cores(lattice.members, [&](const auto& member) {
    // The cubes of point data, so that a shared face is no overlap.
    return Box::of(patches[member.patch].thick == Index3{} ? coreOf(member).cells()
                                                           : coreOf(member));
  });
  std::vector<Covered> found;
  for (const Lattice& fine : domain.lattices()) {
    if (fine.stretched || sampleVolume(fine) > 0.99 * sampleVolume(lattice) ||
        (!levels && flatAxes(fine) != flatAxes(lattice)))
      continue;
    for (const Lattice::Member& member : fine.members) {
      const Index3 thick = patches[member.patch].thick;
      const Covered core = coveredBy(lattice, fine, coreOf(member), thick);
      const Extent3 inside = thick == Index3{} ? core.cubes : core.samples;
      bool coresOverlap = false;
      if (!levels && !inside.empty())
        cores.forEachMeeting(Box::of(inside), [&](int) { coresOverlap = true; });
      if (!coresOverlap)
        found.push_back(coveredBy(lattice, fine, member.extent, thick));
    }
  }
  return found;
}

} // namespace eddyline
