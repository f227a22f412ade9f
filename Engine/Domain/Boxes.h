// Sets of samples, as lists of boxes.
#pragma once

#include "Index/CartesianExtent.h"

#include <vector>

namespace eddyline {

using Boxes = std::vector<Extent3>;

/// What is left of `box` without `hole`, as boxes that do not overlap.
inline Boxes without(Extent3 box, const Extent3& hole) {
  if (box.intersect(hole).empty())
    return box.empty() ? Boxes{} : Boxes{box};
  Boxes rest;
  for (int axis = 2; axis >= 0; --axis) {
    const Extent3::Halves below = box.split(axis, hole.lo[axis]);
    const Extent3::Halves above = below.upper.split(axis, hole.hi[axis]);
    for (const Extent3& part : {below.lower, above.upper})
      if (!part.empty())
        rest.push_back(part);
    box = above.lower;
  }
  return rest;
}

inline Boxes without(const Extent3& box, const Boxes& holes) {
  Boxes rest = without(box, Extent3{});
  for (auto hole = holes.begin(); hole != holes.end() && !rest.empty(); ++hole)
    for (std::size_t i = rest.size(); i-- > 0;)
      if (!rest[i].intersect(*hole).empty()) {
        const Boxes parts = without(rest[i], *hole);
        rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(i));
        rest.insert(rest.end(), parts.begin(), parts.end());
      }
  return rest;
}

inline std::int64_t countOf(const Boxes& apart) {
  std::int64_t sum = 0;
  for (const Extent3& box : apart)
    sum += box.count();
  return sum;
}

} // namespace eddyline
