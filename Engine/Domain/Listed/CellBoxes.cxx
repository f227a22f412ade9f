#include "Domain/Listed/CellBoxes.h"

#include "Domain/PatchGeometry.h"
#include "Grid/Atomic.h"

namespace eddyline {
namespace {

/// No tree that fits the limit of a lattice is deeper.
constexpr int deepestTree = 32;

Index3 flatAxesOf(const Box& box, double rounding) {
  const Vector<double> size = box.hi - box.lo;
  const double longest = largestMagnitude(size);
  return Index3::generate([&](int axis) {
    return size[axis] <= 2 * rounding * larger(std::abs(box.lo[axis]), longest) ? 1 : 0;
  });
}

/// Whether each corner of the box is one of the points, and no point lies within it.
bool fillsBox(const std::vector<Vector<double>>& points, const Box& box, double rounding) {
  const Index3 flat = flatAxesOf(box, rounding);
  const int axes = 3 - flat[0] - flat[1] - flat[2];
  Vector<double> slack{};
  for (int axis = 0; axis < 3; ++axis)
    slack[axis] = positionTolerance * (box.hi[axis] - box.lo[axis]);
  unsigned corners = 0;
  for (const Vector<double>& point : points) {
    int faces = 0, corner = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const bool isLow = point[axis] - box.lo[axis] <= slack[axis];
      const bool isHigh = box.hi[axis] - point[axis] <= slack[axis];
      faces += flat[axis] == 0 && (isLow || isHigh) ? 1 : 0;
      corner |= flat[axis] == 0 && isHigh ? 1 << axis : 0;
    }
    if (faces == 0 || !isFinite(point[0] + point[1] + point[2]))
      return false;
    corners |= faces == axes ? 1U << corner : 0;
  }
  return countBits(corners) == 1 << axes;
}

/// The `place`th of the boxes that `planes(axis, i)` bound, with `counts` of them along each axis.
template <class F>
Box boxAmong(std::int64_t place, Index3 counts, F planes) {
  const Index3 at = Extent3::ofSize(counts).point(place);
  Box box{};
  for (int axis = 0; axis < 3; ++axis) {
    box.lo[axis] = planes(axis, at[axis]);
    box.hi[axis] = planes(axis, at[axis] + 1);
  }
  return box;
}

} // namespace

CellBoxes::CellBoxes(const MeshArrays& mesh, bool marksPoints, int threads)
    : used(marksPoints ? mesh.points : 0), boxes_(mesh.cells) {
  mesh.isTree() ? readTree(mesh, threads) : readCells(mesh, threads);
}

void CellBoxes::readCells(const MeshArrays& mesh, int threads) {
  const double rounding = mesh.rounding();
  std::vector<std::uint8_t> kinds(size()); // A bit for each flat axis, or `noBox`.
  constexpr std::uint8_t noBox = 8;
  constexpr std::int64_t chunk = 1024, ahead = 48;
  const MeshArrays::List &offsets = mesh.lists[cellOffsets], &corners = mesh.lists[cellCorners];
  std::int64_t lastChunk = size(); // No chunk matters that comes after a cell that is no box.
  parallelFor(
      threads, ceilDiv(size(), chunk), [&](std::int64_t i) __attribute__((flatten)) {
        std::vector<int> numbers;
        std::vector<Vector<double>> points;
        for (std::int64_t cell = i * chunk;
             cell < std::min(size(), (i + 1) * chunk) && i <= atomic::load(&lastChunk); ++cell) {
          numbers.clear();
          mesh.addCorners(cell, numbers);
          // The points of shuffled cells lie anywhere, so those of later cells are fetched ahead.
          for (std::int64_t later = offsets[cell] + ahead,
                            end = std::min(offsets[cell + 1] + ahead, corners.size);
               later < end; ++later)
            for (const ArrayRef& part : mesh.positions)
              __builtin_prefetch(part.data + corners[later] * part.stride[0]);
          points.clear();
          for (const int point : numbers) {
            points.push_back(mesh.position(point));
            if (!used.empty())
              atomic::store(&used[point], std::uint8_t{1});
          }
          Box& box = boxes_[cell] = Box::none();
          for (const Vector<double>& point : points)
            box = box.enclose({point, point});
          const Index3 none = flatAxesOf(box, rounding);
          kinds[cell] = points.empty() || fillsBox(points, box, rounding)
                            ? none[0] | none[1] << 1 | none[2] << 2
                            : noBox;
          if (kinds[cell] == noBox)
            atomic::store(&lastChunk, i);
        }
      });
  const std::int64_t known = std::min(size(), (lastChunk + 1) * chunk);
  const std::int64_t first = findFirst(threads, known, [&](std::int64_t i) { return has(i); });
  const std::int64_t odd = findFirst(threads, known, [&](std::int64_t i) {
    return kinds[i] == noBox || (has(i) && kinds[i] != kinds[first]);
  });
  if (odd >= 0)
    refusal = kinds[odd] == noBox ? text("Cell ", odd, " is no box along x, y and z")
                                  : text("Cells ", first, " and ", odd,
                                         " are boxes that do not extend along the same axes");
  else if (first >= 0)
    flat = flatAxesOf(boxes_[first], rounding);
}

void CellBoxes::readTree(const MeshArrays& mesh, int threads) {
  const auto& planes = mesh.rootPlanes;
  const MeshArrays::List& parents = mesh.lists[treeNodes];
  flat = Index3::generate([&](int axis) { return planes[axis].size() < 2 ? 1 : 0; });
  const Index3 roots =
      Index3::generate([&](int axis) { return std::max<int>(planes[axis].size(), 2) - 1; });
  const Index3 children =
      Index3::generate([&](int axis) { return flat[axis] != 0 ? 1 : mesh.branchFactor; });
  std::vector<std::uint8_t> isParent(size());
  depth = 0;
  parallelFor(threads, size(), [&](std::int64_t node) {
    std::int64_t places[deepestTree];
    int level = 0;
    std::int64_t above = node;
    for (; above >= 0; above = parents[above], ++level) {
      if (above >= size() || level == deepestTree)
        fail("Node ", node, " of the hyper tree grid has no root within ", deepestTree,
             " levels. Limit the depth.");
      places[level] = valueIn<std::int64_t>(parents, above, 1);
    }
    Box& box = boxes_[node] = Box::none();
    if (above != -1)
      return;
    if (--level > atomic::load(&depth))
      atomic::update(&depth, [&](int deepest) { return std::max(deepest, level); });
    if (places[level] < 0 || places[level] >= Extent3::ofSize(roots).count())
      fail("Node ", node, " is in tree ", places[level], ", which the grid does not have.");
    box = boxAmong(places[level], roots, [&](int axis, int i) {
      return planes[axis].empty() ? 0 : planes[axis][flat[axis] != 0 ? 0 : i];
    });
    while (level-- > 0)
      box = boxAmong(places[level], children, [&](int axis, int i) {
        return box.lo[axis] + (box.hi[axis] - box.lo[axis]) * i / children[axis];
      });
    box = Box::none().enclose({box.lo, box.lo}).enclose({box.hi, box.hi}); // Planes may fall.
    if (parents[node] >= 0)
      atomic::store(&isParent[parents[node]], std::uint8_t{1});
  });
  parallelFor(threads, size(), [&](std::int64_t node) {
    if (isParent[node] != 0)
      boxes_[node] = Box::none();
  });
}

} // namespace eddyline
