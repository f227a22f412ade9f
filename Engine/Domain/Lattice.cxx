#include "Domain/Lattice.h"

#include <algorithm>
#include <map>

namespace eddyline {
namespace {

/// `below` and `above` are the distances, in coordinates, from the core to the bounds of the input.
void wrapAxis(Lattice& lattice, int axis, double below, double above, bool endsCoincide) {
  const int first = lattice.core.lo[axis];
  const int last = lattice.core.hi[axis] - 1;
  const auto x = [&](int index) { return lattice.coordinate(axis, index); };
  const double firstSpacing = x(first + 1) - x(first);
  const double lastSpacing = x(last) - x(last - 1);
  const double length = lattice.high[axis] - lattice.low[axis];
  const auto samplesIn = [&](double distance, double spacing) {
    return distance < 2 * spacingTolerance * length ? 0 : std::round(distance / spacing);
  };
  const double before = samplesIn(below, firstSpacing);
  const double after = samplesIn(above, lastSpacing);
  // No stencil reaches across a wide hole, and a stretched lattice has no coordinates in any hole.
  if (before + after > (lattice.stretched ? 0 : 64))
    return;

  const bool cells = lattice.low[axis] < x(first);
  const bool repeats = endsCoincide && !cells;
  const int samples = lattice.core.size(axis) + static_cast<int>(before + after);
  lattice.cycle.lo[axis] = first - static_cast<int>(before);
  lattice.cycle.hi[axis] = lattice.cycle.lo[axis] + samples;
  lattice.periodLength[axis] = length + (cells || repeats ? 0 : (firstSpacing + lastSpacing) / 2);
  lattice.period[axis] = samples - (repeats ? 1 : 0);
}

} // namespace

int Lattice::axisAlong(int world) const {
  for (int axis = 0; axis < 3; ++axis)
    if (std::abs(normalised(basis[axis])[world]) > 1 - 1e-12)
      return axis;
  return -1;
}

SampleSet Lattice::samples(const std::vector<PatchGeometry>& patches) const {
  SampleSet all;
  for (const Member& member : members) {
    const std::shared_ptr<const Listing>& listing = patches[member.patch].listing;
    listing ? all.add(listing->samples, member.extent.lo) : all.add(member.extent);
  }
  return all;
}

void Lattice::widen(Interval& range, const Vector<double>& normal) const {
  double least = dot(normal, origin);
  double most = least;
  for (int axis = 0; axis < 3; ++axis) {
    const double slope = dot(normal, basis[axis]);
    least += slope * (slope > 0 ? low : high)[axis];
    most += slope * (slope > 0 ? high : low)[axis];
  }
  range = {std::min(range.low, least), std::max(range.high, most)};
}

double Lattice::coordinate(int axis, int index) const {
  index = axis == stackAxis ? 0 : index;
  if (!stretched)
    return index;
  const std::vector<double>& x = coordinates[axis];
  if (period[axis] > 0 && (index < cycle.lo[axis] || index >= cycle.hi[axis])) {
    const int turns = floorDiv(index - cycle.lo[axis], period[axis]);
    return x[index - turns * period[axis] - extent.lo[axis]] + turns * periodLength[axis];
  }
  // Past an end, the last spacing goes on.
  const int inside = std::clamp(index, extent.lo[axis], extent.hi[axis] - 1);
  const double end = x[inside - extent.lo[axis]];
  const int beyond = std::abs(index - inside);
  if (beyond == 0 || flat(axis))
    return end + (index - inside);
  if (x.size() == 1)
    return end + (index - inside) * (high[axis] > low[axis] ? high[axis] - low[axis] : 1);
  return (beyond + 1) * end - beyond * x[inside - extent.lo[axis] + (index < inside ? 1 : -1)];
}

Tensor<double> Lattice::squaredBasis() const {
  Tensor<double> squared = basis;
  std::vector<Vector<double>> orthonormal;
  for (const bool isFlat : {false, true})
    for (int axis = 0; axis < 3; ++axis) {
      if (flat(axis) != isFlat)
        continue;
      Vector<double> rest = normalised(basis[axis]);
      for (const Vector<double>& earlier : orthonormal)
        rest = rest - earlier * dot(rest, earlier);
      orthonormal.push_back(normalised(rest));
      squared[axis] = isFlat ? orthonormal.back() : basis[axis];
    }
  return squared;
}

Interval boundsAlong(const std::vector<Lattice>& lattices, const Vector<double>& normal) {
  Interval bounds;
  for (const Lattice& lattice : lattices)
    if (!lattice.curved || lattice.isMesh)
      lattice.widen(bounds, normal);
  return bounds;
}

Circle circleOf(const Lattice& lattice, int axis, Interval bounds) {
  const int first = lattice.core.lo[axis], last = lattice.core.hi[axis] - 1;
  const auto x = [&](int index) { return lattice.coordinate(axis, index); };
  const double spacing =
      norm(lattice.basis[axis]) * (x(first + 1) - x(first) + x(last) - x(last - 1)) / 2;
  const double missing = (360 - (bounds.high - bounds.low)) / spacing;
  const bool cells = lattice.low[axis] < x(first);
  // Files round their spacings, and the error adds up all the way round.
  return first == last                                                       ? Circle::open
         : std::abs(missing) < 0.1                                           ? Circle::endsCoincide
         : !cells && std::abs(missing - 1) < (lattice.stretched ? 0.5 : 0.1) ? Circle::endsApart
                                                                             : Circle::open;
}

void wrapLattices(std::vector<Lattice>& lattices, Index3 periodic, bool endsCoincide,
                  bool longitude) {
  std::map<std::array<long, 3>, Interval> bounds; // The whole input's bounds, by direction.
  for (Lattice& lattice : lattices) {
    if (lattice.curved)
      continue;
    lattice.cycle = lattice.extent;
    for (int axis = 0; axis < 3; ++axis) {
      const bool mayCircle = longitude && axis == lattice.axisAlong(0);
      if ((periodic[axis] == 0 && !mayCircle) || lattice.core.size(axis) < 2 || lattice.flat(axis))
        continue;
      const Vector<double> dual = dualOf(lattice.basis)[axis];
      const Vector<double> normal = normalised(dual);
      const auto [entry, isNew] =
          bounds.try_emplace({std::lround(normal[0] * 1e12), std::lround(normal[1] * 1e12),
                              std::lround(normal[2] * 1e12)});
      if (isNew)
        entry->second = boundsAlong(lattices, normal);
      const Circle circle = mayCircle ? circleOf(lattice, axis, entry->second) : Circle::open;
      if (periodic[axis] == 0 && circle == Circle::open)
        continue;
      Interval own;
      lattice.widen(own, normal);
      wrapAxis(lattice, axis, (own.low - entry->second.low) * norm(dual),
               (entry->second.high - own.high) * norm(dual),
               circle == Circle::open ? endsCoincide : circle == Circle::endsCoincide);
      if (circle != Circle::open)
        lattice.periodLength[axis] = 360 * norm(dual);
    }
  }
}

} // namespace eddyline
