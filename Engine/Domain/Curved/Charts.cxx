#include "Domain/Curved/Charts.h"

#include "Domain/Boxes.h"
#include "Grid/Topology.h"

namespace eddyline {
namespace {

using Parts = std::vector<ChartPart>;

/// Adds a part, and all other copies of what it holds.
void addWithCopies(const std::vector<Chart>& charts, const ChartPart& first, Parts& parts) {
  std::size_t next = parts.size();
  for (parts.push_back(first); next < parts.size(); ++next)
    for (const Seam& seam : charts[parts[next].patch].seams) {
      const ChartPart& part = parts[next];
      const Extent3 box = part.box.intersect(part.toChart(seam.shared));
      if (box.empty())
        continue;
      const ChartPart copy{seam.b, part.toChart.after(seam.toA),
                           part.translation + seam.translation, part.turns + seam.turns, box};
      if (std::none_of(parts.begin(), parts.end(), [&](const ChartPart& known) {
            return known.patch == copy.patch && known.toChart == copy.toChart &&
                   known.box.contains(box);
          }))
        parts.push_back(copy);
    }
}

/// What grid lines along one axis reach of a region.
struct Path {
  Parts parts;
  Boxes lines; ///< The boxes that such lines would cross, from their starts to the region's end.
};

Path follow(const std::vector<Chart>& charts, const Extent3& region, int axis, int way,
            const Parts& from) {
  Path path;
  Boxes claimed;
  const auto goOn = [&](ChartPart part) {
    Extent3 ahead = part.box;
    if (way > 0)
      ahead.lo[axis] = std::exchange(ahead.hi[axis], region.hi[axis]);
    else
      ahead.hi[axis] = std::exchange(ahead.lo[axis], region.lo[axis]);
    if (!region.contains(ahead))
      return Extent3{};
    for (const Extent3& box :
         without(ahead.intersect(part.toChart(charts[part.patch].extent)), claimed)) {
      part.box = claimed.emplace_back(box);
      addWithCopies(charts, part, path.parts);
    }
    return ahead;
  };
  for (const ChartPart& part : from)
    path.lines.push_back(goOn(part));
  for (std::size_t next = 0; next < path.parts.size(); ++next)
    goOn(path.parts[next]);
  return path;
}

/// Fills one of the 26 regions around the patch from the regions that are nearer to the patch.
void fill(const std::vector<Chart>& charts, const Extent3& region, Index3 way, bool closesCorners,
          std::array<Parts, 27>& all) {
  std::vector<Path> paths;
  for (int axis = 0; axis < 3; ++axis)
    if (way[axis] != 0)
      paths.push_back(follow(charts, region, axis, way[axis],
                             all[fullNeighbourNumber(way - Index3::along(axis, way[axis]))]));
  Boxes earlier;
  for (const Path& path : paths) {
    for (ChartPart part : path.parts) {
      Boxes lost = earlier;
      for (const Path& other : paths) {
        Boxes agreed;
        for (const ChartPart& theirs : other.parts)
          if (closesCorners || (theirs.patch == part.patch && theirs.toChart == part.toChart))
            agreed.push_back(theirs.box);
        for (const Extent3& lines : other.lines)
          for (const Extent3& box : without(lines.intersect(part.box), agreed))
            lost.push_back(box);
      }
      for (const Extent3& box : without(part.box, lost))
        all[fullNeighbourNumber(way)].emplace_back(part).box = box;
    }
    earlier.insert(earlier.end(), path.lines.begin(), path.lines.end());
  }
}

/// Joins parts of one patch wherever two make a box.
Parts merged(Parts parts) {
  const auto key = [](const ChartPart& part) { return std::tie(part.patch, part.toChart); };
  std::stable_sort(parts.begin(), parts.end(),
                   [&](const auto& a, const auto& b) { return key(a) < key(b); });
  Parts kept;
  for (ChartPart& part : parts) {
    for (std::size_t i = kept.size(); i-- > 0 && key(kept[i]) == key(part);) {
      const Extent3 &a = kept[i].box, both = a.enclose(part.box);
      if (both.count() == a.count() + part.box.count() - a.intersect(part.box).count()) {
        part.box = both;
        kept.erase(kept.begin() + static_cast<std::ptrdiff_t>(i));
        i = kept.size();
      }
    }
    kept.push_back(part);
  }
  return kept;
}

/// Of two copies in one patch, the first in memory wins. A sample on a fold is its own copy.
void addOrdered(ChartPart part, Parts& parts) {
  const IndexTransform home = part.toChart.inverse();
  int earlier = 0, later = 0;
  Extent3::ofSize(Index3::filled(2)).forEach([&](Index3 corner) {
    const Index3 at = part.box.lo + corner * (part.box.size() - Index3::filled(1));
    earlier += home(at) < at ? 1 : 0;
    later += at < home(at) ? 1 : 0;
  });
  part.precedes = earlier == 8;
  if (earlier == 8 || later == 8)
    return parts.push_back(part);
  const Index3 turned = Index3::generate(
      [&](int a) { return home.axes[a] != a || home.signs[a] < 0 ? part.box.size(a) : 0; });
  const auto axis = static_cast<int>(std::max_element(turned.at, turned.at + 3) - turned.at);
  const Extent3::Halves halves = part.box.split(axis, part.box.lo[axis] + turned[axis] / 2);
  for (const Extent3& half : {halves.lower, halves.upper})
    if (part.box = half; earlier + later > 0)
      addOrdered(part, parts);
}

} // namespace

std::vector<ChartPart> unfold(const std::vector<Chart>& charts, int patch, Index3 reach,
                              bool closesCorners) {
  const Extent3 own = charts[patch].extent;
  std::array<Parts, 27> regions;
  addWithCopies(charts, {patch, {}, {}, {}, own}, regions[fullNeighbourNumber(Index3{})]);
  for (int outside = 1; outside <= 3; ++outside)
    for (int number = 0; number < 27; ++number) {
      const Index3 way = fullNeighbourWay<3>(number);
      Extent3 region = own;
      for (int axis = 0; axis < 3; ++axis)
        if (way[axis] != 0) {
          region.lo[axis] = way[axis] > 0 ? own.hi[axis] : own.lo[axis] - reach[axis];
          region.hi[axis] = region.lo[axis] + reach[axis];
        }
      if (std::count(way.at, way.at + 3, 0) == 3 - outside && !region.empty())
        fill(charts, region, way, closesCorners, regions);
    }

  Parts all, ordered;
  for (const Parts& parts : regions)
    all.insert(all.end(), parts.begin(), parts.end());
  for (ChartPart part : merged(std::move(all))) {
    part.precedes = std::tuple(-part.turns, part.patch) < std::tuple(Index3{}, patch);
    if (const Extent3 whole = part.box; part.patch != patch || part.turns != Index3{}) {
      ordered.push_back(part);
    } else {
      for (const Extent3& box : without(whole, own))
        ordered.emplace_back(part).box = box;
      if (part.box = whole.intersect(own); !part.box.empty())
        addOrdered(part, ordered);
    }
  }
  const auto rank = [](const ChartPart& part) {
    return std::tuple(-part.turns, part.patch, !part.precedes, part.toChart.inverse()(part.box).lo);
  };
  std::stable_sort(ordered.begin(), ordered.end(),
                   [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
  return ordered;
}

} // namespace eddyline
