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

double MeshArrays::rounding() const {
  // The planes between a tree's roots come as doubles, which may have been floats.
  return isTree() || positions[0].type == ScalarType::float32 ? 0x1p-23 : 1e-13;
}

CellBoxes::CellBoxes(const MeshArrays& mesh, bool marksPoints, int threads)
    : used(marksPoints ? mesh.points : 0), size_(mesh.cells), memory_(mesh.cells * sizeof(Box)) {
  mesh.isTree() ? readTree(mesh, threads) : readCells(mesh, threads);
}

void CellBoxes::readCells(const MeshArrays& mesh, int threads) {
  const double rounding = mesh.rounding();
  std::vector<std::uint8_t> kinds(size_); // A bit for each flat axis, or `noBox`.
  constexpr std::uint8_t noBox = 8;
  constexpr std::int64_t chunk = 1024, ahead = 48;
  parallelFor(
      threads, ceilDiv(size_, chunk), [&](std::int64_t i) __attribute__((flatten)) {
        std::vector<Vector<double>> points;
        for (std::int64_t cell = i * chunk; cell < std::min(size_, (i + 1) * chunk); ++cell) {
          const auto first = MeshArrays::read<std::int64_t>(mesh.offsets, cell);
          const auto end = MeshArrays::read<std::int64_t>(mesh.offsets, cell + 1);
          if (first < 0 || end < first || end > mesh.cornerCount)
            fail("Cell ", cell, " has the offsets ", first, " and ", end, " in a connectivity of ",
                 mesh.cornerCount, " entries. Mend the mesh.");
          // The points of shuffled cells lie anywhere, so those of later cells are fetched ahead.
          for (std::int64_t later = first + ahead; later < std::min(end + ahead, mesh.cornerCount);
               ++later)
            for (const ArrayRef& part : mesh.positions)
              __builtin_prefetch(part.data + MeshArrays::read<std::int64_t>(mesh.corners, later) *
                                                 part.stride[0]);
          points.clear();
          for (std::int64_t corner = first; corner < end; ++corner) {
            const auto point = MeshArrays::read<std::int64_t>(mesh.corners, corner);
            if (point < 0 || point >= mesh.points)
              fail("Cell ", cell, " has the point ", point, ", but the mesh has ", mesh.points,
                   " points. Mend the mesh.");
            points.push_back(mesh.position(point));
            if (!used.empty())
              atomic::store(&used[point], std::uint8_t{1});
          }
          Box& box = boxes()[cell] = Box::none();
          for (const Vector<double>& point : points)
            box = box.enclose({point, point});
          const Index3 none = flatAxesOf(box, rounding);
          kinds[cell] = points.empty() || fillsBox(points, box, rounding)
                            ? none[0] | none[1] << 1 | none[2] << 2
                            : noBox;
        }
      });
  const std::int64_t first = findFirst(threads, size_, [&](std::int64_t i) { return has(i); });
  const std::int64_t odd = findFirst(threads, size_, [&](std::int64_t i) {
    return kinds[i] == noBox || (has(i) && kinds[i] != kinds[first]);
  });
  if (odd >= 0)
    refusal = kinds[odd] == noBox ? text("Cell ", odd, " is no box along x, y and z")
                                  : text("Cells ", first, " and ", odd,
                                         " are boxes that do not extend along the same axes");
  else if (first >= 0)
    flat = flatAxesOf(boxes()[first], rounding);
}

void CellBoxes::readTree(const MeshArrays& mesh, int threads) {
  const auto& planes = mesh.rootPlanes;
  flat = Index3::generate([&](int axis) { return planes[axis].size() < 2 ? 1 : 0; });
  const Index3 roots =
      Index3::generate([&](int axis) { return std::max<int>(planes[axis].size(), 2) - 1; });
  const Index3 children =
      Index3::generate([&](int axis) { return flat[axis] != 0 ? 1 : mesh.branchFactor; });
  std::vector<std::uint8_t> isParent(size_);
  depth = 0;
  parallelFor(threads, size_, [&](std::int64_t node) {
    std::int64_t places[deepestTree];
    int level = 0;
    std::int64_t above = node;
    for (; above >= 0; above = mesh.parent(above), ++level) {
      if (above >= size_ || level == deepestTree)
        fail("Node ", node, " of the hyper tree grid has no root within ", deepestTree,
             " levels. Limit the depth.");
      places[level] = MeshArrays::read<std::int64_t>(mesh.nodes, above, 1);
    }
    Box& box = boxes()[node] = Box::none();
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
    if (mesh.parent(node) >= 0)
      atomic::store(&isParent[mesh.parent(node)], std::uint8_t{1});
  });
  parallelFor(threads, size_, [&](std::int64_t node) {
    if (isParent[node] != 0)
      boxes()[node] = Box::none();
  });
}

} // namespace eddyline
