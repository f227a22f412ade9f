#include "Domain/Levels/Nestings.h"

namespace eddyline {
namespace {

/// Along one axis, so many fine cells make a coarse one, and the first face of the fine lattice's
/// cell 0 lies `face` of them beyond that of the coarse one's.
struct Division {
  double ratio, face;
};

std::optional<Division> divideEven(const Lattice& coarse, const Lattice& fine, int axis, int thick,
                                   bool isLayer) {
  const double apart = dot(dualOf(fine.basis)[axis], fine.origin - coarse.origin);
  const double spacing = norm(coarse.basis[axis]), times = spacing / norm(fine.basis[axis]);
  if (isLayer) // Layers of cells must overlap, and planes must coincide.
    return std::abs(apart) <= thick * (times + 0.9) / 2 + positionTolerance
               ? std::optional(Division{1, 0})
               : std::nullopt;
  const double ratio = std::round(times), face = apart + thick * (ratio - 1) / 2;
  if (ratio > maxAxisSamples || std::abs(face) > 2 * ratio * maxAxisSamples ||
      norm(coarse.basis[axis] - fine.basis[axis] * ratio) > 2 * spacingTolerance * spacing ||
      std::abs(face - std::round(face)) > 2 * positionTolerance)
    return {};
  return Division{ratio, std::round(face)};
}

/// The planes between a stretched lattice's cells along an axis, by their indices.
std::map<int, double> planesOf(const std::vector<PatchGeometry>& patches, const Lattice& lattice,
                               int axis) {
  std::map<int, double> planes;
  for (const Lattice::Member& member : lattice.members)
    for (int i = 0; i < static_cast<int>(patches[member.patch].points[axis].size()); ++i)
      planes.try_emplace(member.extent.lo[axis] + i, patches[member.patch].points[axis][i]);
  return planes;
}

std::optional<Division> divideUneven(const std::vector<PatchGeometry>& patches,
                                     const Lattice& coarse, const Lattice& fine, int axis,
                                     bool isLayer) {
  if (coarse.basis[axis][axis] != fine.basis[axis][axis])
    return {};
  if (isLayer)
    return fine.low[axis] == coarse.low[axis] || std::max(fine.low[axis], coarse.low[axis]) <
                                                     std::min(fine.high[axis], coarse.high[axis])
               ? std::optional(Division{1, 0})
               : std::nullopt;
  const std::map<int, double> ofCoarse = planesOf(patches, coarse, axis),
                              ofFine = planesOf(patches, fine, axis);
  if (ofCoarse.size() < 2 || ofFine.size() < 2)
    return {};
  const auto widthAt = [](const std::map<int, double>& planes, auto at) {
    const auto lower = std::next(at) == planes.end() ? std::prev(at) : at;
    return std::next(lower)->second - lower->second;
  };
  // Each coarse plane within the fine lattice is one of its planes, the same number of them apart.
  std::optional<std::pair<int, int>> first;
  double ratio = 0, guess = 1;
  auto same = ofFine.begin();
  for (auto plane = ofCoarse.begin(); plane != ofCoarse.end(); ++plane) {
    const auto miss = [&] { return (same->second - plane->second) / widthAt(ofFine, same); };
    while (miss() < -positionTolerance && std::next(same) != ofFine.end())
      ++same;
    if (std::abs(miss()) > positionTolerance) {
      if (miss() > 0 && same != ofFine.begin() && std::prev(same)->first + 1 == same->first)
        return {};
    } else if (!first) {
      first = {plane->first, same->first};
      guess = std::max(std::round(widthAt(ofCoarse, plane) / widthAt(ofFine, same)), 1.0);
    } else {
      const double apart = 1.0 * (same->first - first->second) / (plane->first - first->first);
      if (apart != std::round(apart) || (ratio != 0 && ratio != apart))
        return {};
      ratio = apart;
    }
  }
  ratio = ratio != 0 ? ratio : std::min<double>(guess, maxAxisSamples);
  return first ? std::optional(Division{ratio, ratio * first->first - first->second})
               : std::nullopt;
}

} // namespace

double sampleVolume(const Lattice& lattice) {
  double volume = 1;
  for (int axis = 0; axis < 3; ++axis)
    if (const int last = lattice.extent.hi[axis] - 1, first = lattice.extent.lo[axis];
        !lattice.flat(axis))
      volume *= norm(lattice.basis[axis]) *
                (lattice.coordinate(axis, last + 1) - lattice.coordinate(axis, first)) /
                lattice.extent.size(axis);
  return volume;
}

std::optional<Nesting> nestingOf(const std::vector<PatchGeometry>& patches, const Lattice& coarse,
                                 const Lattice& fine, Index3 layers) {
  const PatchGeometry &ofCoarse = patches[coarse.members[0].patch],
                      &ofFine = patches[fine.members[0].patch];
  if (coarse.curved || fine.curved || coarse.stretched != fine.stretched || coarse.stackAxis >= 0)
    return {};
  Nesting nesting;
  for (int axis = 0; axis < 3; ++axis) {
    const int thick = ofCoarse.thick[axis] * ofFine.thick[axis];
    if (layers[axis] == 0 && ofCoarse.ofCells && thick == 0)
      return {};
    const std::optional<Division> division =
        coarse.stretched ? divideUneven(patches, coarse, fine, axis, layers[axis] != 0)
                         : divideEven(coarse, fine, axis, thick, layers[axis] != 0);
    if (!division || division->ratio < 1)
      return {};
    const auto ratio = std::llround(division->ratio), face = std::llround(division->face);
    nesting.ratio[axis] = static_cast<int>(ratio);
    nesting.before[axis] = static_cast<int>(floorMod(face, ratio));
    nesting.after[axis] = static_cast<int>(floorDiv(face, ratio));
  }
  return nesting;
}

} // namespace eddyline
