#include "Domain/Covered.h"

namespace eddyline {
namespace {

double sampleVolume(const Lattice& lattice) {
  double volume = 1;
  for (int axis = 0; axis < 3; ++axis)
    volume *= lattice.flat(axis) ? 1 : norm(lattice.steps[axis]);
  return volume;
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

std::vector<Covered> findCovered(const Domain& domain, const Lattice& lattice) {
  std::vector<Covered> found;
  for (const Lattice& fine : domain.lattices()) {
    if (lattice.stretched || fine.stretched || sampleVolume(fine) > 0.99 * sampleVolume(lattice))
      continue;
    for (const Lattice::Member& member : fine.members)
      found.push_back(
          coveredBy(lattice, fine, member.extent, domain.store().geometry()[member.patch].thick));
  }
  return found;
}

} // namespace eddyline
