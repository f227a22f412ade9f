#include "Front/Dataset.h"

namespace eddyline {

const Dataset::Array* Dataset::Block::find(bool cells, std::string_view name) const {
  const auto found = std::find_if(arrays.begin(), arrays.end(), [&](const Array& array) {
    return array.cells == cells && array.name == name;
  });
  return found != arrays.end() ? &*found : nullptr;
}

Extent3 Dataset::Block::points() const {
  constexpr int most = std::numeric_limits<int>::max();
  const std::array<int, 6>& ends = extent;
  if (ends[1] < ends[0] || ends[3] < ends[2] || ends[5] < ends[4])
    return {};
  Extent3 box{};
  double count = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const int first = ends[2 * axis], last = ends[2 * axis + 1];
    count *= 1.0 + last - first;
    if (last == most || 1.0 + last - first > most || count > 0x1p62)
      fail("A grid's extent is ", ends[0], "..", ends[1], ", ", ends[2], "..", ends[3], ", ",
           ends[4], "..", ends[5], ", which has too many points to count. Check the extent.");
    box.lo[axis] = first;
    box.hi[axis] = last + 1;
  }
  return box;
}

std::array<int, 6> endsOf(const Extent3& points) {
  return {points.lo[0],     points.hi[0] - 1, points.lo[1],
          points.hi[1] - 1, points.lo[2],     points.hi[2] - 1};
}

std::array<double, 9> directionOf(const Leaf& leaf) {
  std::array<double, 9> direction{};
  for (int i = 0; i < 9; ++i)
    direction[i] = leaf.axes[i % 3][i / 3];
  return direction;
}

void refuseType(const std::string& className) {
  fail("The input is a ", className,
       ", but Eddyline works on grids, meshes, hyper tree grids and tables. Convert it to one of "
       "those, such as with Append Datasets.");
}

} // namespace eddyline
