// Sets of samples, as lists of boxes.
#pragma once

#include "Index/CartesianExtent.h"

#include <algorithm>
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

/// Calls `visit(item)` for those of some items, sorted by `keyOf(item)`, whose keys lie in a box.
/// It takes no time for the rows of the box that have none.
template <class T, class KeyOf, class F>
void forEachKeyIn(const Extent3& box, const T* item, const T* end, KeyOf keyOf, F visit) {
  for (Index3 next = box.lo; !box.empty();) {
    item = std::partition_point(item, end, [&](const T& other) { return keyOf(other) < next; });
    for (; item != end && box.contains(keyOf(*item)); ++item)
      visit(*item);
    if (item == end || keyOf(*item)[2] >= box.hi[2])
      return;
    const Index3 key = keyOf(*item);
    const int row = std::max(key[1] + (key[0] < box.lo[0] ? 0 : 1), box.lo[1]);
    next = row < box.hi[1] ? Index3{{box.lo[0], row, key[2]}}
                           : Index3{{box.lo[0], box.lo[1], key[2] + 1}};
  }
}

inline std::int64_t countOf(const Boxes& apart) {
  std::int64_t sum = 0;
  for (const Extent3& box : apart)
    sum += box.count();
  return sum;
}

} // namespace eddyline
