#include "Domain/Unstructured/CellMesh.h"

#include "Grid/Select.h"
#include "Platform/Hashes.h"

#include <climits>
#include <set>

namespace eddyline {
namespace {

/// The linear types among VTK's.
// clang-format off
enum VtkType {
  vtkEmpty, vtkVertex, vtkPolyVertex, vtkLine, vtkPolyLine, vtkTriangle, vtkStrip, vtkPolygon,
  vtkPixel, vtkQuad, vtkTetrahedron, vtkVoxel, vtkHexahedron, vtkWedge, vtkPyramid,
  vtkPentagonalPrism, vtkHexagonalPrism, vtkPolyhedron = 42
};
/// How many corners each type has; 0 for any number.
constexpr int cornersOfType[] = {0, 0, 0, 2, 0, 3, 0, 0, 4, 4, 4, 8, 8, 6, 5, 10, 12};
// clang-format on

std::int64_t typeOf(const MeshArrays& mesh, std::int64_t cell) {
  return mesh.lists[cellTypes][mesh.lists[cellTypes].size > 1 ? cell : 0];
}

CellKind kindOfType(std::int64_t type) {
  return type < vtkLine                              ? CellKind::none
         : type < vtkTriangle                        ? CellKind::line
         : type < vtkTetrahedron                     ? CellKind::polygons
         : type == vtkTetrahedron                    ? CellKind::tetrahedron
         : type == vtkVoxel || type == vtkHexahedron ? CellKind::hexahedron
         : type == vtkWedge                          ? CellKind::wedge
         : type == vtkPyramid                        ? CellKind::pyramid
                                                     : CellKind::polyhedron;
}

void endPolygon(std::vector<int>& corners) {
  corners.back() = ~corners.back();
}

void addPolygon(std::vector<int>& corners, std::initializer_list<int> points) {
  corners.insert(corners.end(), points);
  endPolygon(corners);
}

void addFaces(const MeshArrays& mesh, std::int64_t cell, std::vector<int>& corners) {
  const auto entry = [&](MeshList list, std::int64_t i) {
    if (i < 0 || i >= mesh.lists[list].size)
      fail("Cell ", cell, " is a polyhedron, but the mesh lacks its faces. Mend the mesh.");
    return mesh.lists[list][i];
  };
  const auto addFace = [&](MeshList list, std::int64_t first, std::int64_t end) {
    mesh.addPoints(cell, list, first, end, corners);
    if (end > first)
      endPolygon(corners);
  };
  std::int64_t next = entry(faceStarts, cell);
  if (mesh.lists[faceOffsets].data != nullptr) {
    for (; next < entry(faceStarts, cell + 1); ++next)
      addFace(faceCorners, entry(faceOffsets, entry(cellFaces, next)),
              entry(faceOffsets, entry(cellFaces, next) + 1));
    return;
  }
  for (std::int64_t faces = entry(cellFaces, next++); faces > 0; --faces) {
    const std::int64_t size = std::min(entry(cellFaces, next++), mesh.lists[cellFaces].size);
    addFace(cellFaces, next, next + size);
    next += size;
  }
}

/// Turns faces of a polyhedron until all run the same way, which VTK does not ask for.
void orientFaces(std::vector<int>& corners) {
  const Cell cell{CellKind::polyhedron, {corners.data(), corners.data() + corners.size()}};
  std::uint64_t unmatched = 0; // Then each edge comes once from either end.
  cell.forEachEdge([&](int a, int b) { unmatched += hashOf(a, b) - hashOf(b, a); });
  std::vector<Polygon> open;
  if (unmatched != 0)
    cell.forEachPolygon([&](const Polygon& face) { open.push_back(face); });

  std::set<std::pair<int, int>> edges;
  const auto agreement = [&](const Polygon& face) {
    int sum = 0;
    for (int i = 0; i < face.size; ++i)
      sum += static_cast<int>(edges.count({face[i + 1], face[i]})) -
             static_cast<int>(edges.count({face[i], face[i + 1]}));
    return sum;
  };
  while (!open.empty()) {
    const auto face = std::find_if(open.begin(), open.end() - 1, agreement);
    if (const auto first = corners.begin() + (face->corners - corners.data()); agreement(*face) < 0)
      std::reverse(first, first + face->size - 1);
    for (int i = 0; i < face->size; ++i)
      edges.emplace((*face)[i], (*face)[i + 1]);
    open.erase(face);
  }
}

/// Returns the cell's kind, and adds its corners as Cell has them.
CellKind readCell(const MeshArrays& mesh, std::int64_t cell, std::vector<int>& corners) {
  const std::int64_t type = typeOf(mesh, cell);
  const CellKind kind = kindOfType(type);
  if (type == vtkPolyhedron) {
    addFaces(mesh, cell, corners);
    orientFaces(corners);
    return corners.empty() ? CellKind::none : kind;
  }
  mesh.addCorners(cell, corners);
  const auto size = static_cast<int>(corners.size());
  if (cornersOfType[type] != 0 && size != cornersOfType[type])
    fail("Cell ", cell, " has ", size, " points, but VTK's cell type ", type, " has ",
         cornersOfType[type], ". Mend the mesh.");
  if (kind == CellKind::none || size <= dimensionOf(kind)) {
    corners.clear();
    return CellKind::none;
  }

  for (int i = 2; i < size && (type == vtkPixel || type == vtkVoxel); i += 4)
    std::swap(corners[i], corners[i + 1]);
  if (type == vtkStrip) {
    const std::vector<int> at = std::exchange(corners, {});
    for (int i = 0; i + 2 < size; ++i)
      addPolygon(corners, {at[i + i % 2], at[i + 1 - i % 2], at[i + 2]});
  } else if (kind == CellKind::polygons) {
    endPolygon(corners);
  } else if (kind == CellKind::polyhedron) { // A prism, whose two ends come first.
    const std::vector<int> at = corners;
    const int n = size / 2;
    std::reverse(corners.begin(), corners.begin() + n);
    corners[n - 1] = ~corners[n - 1];
    endPolygon(corners);
    for (int i = 0; i < n; ++i)
      addPolygon(corners, {at[i], at[(i + 1) % n], at[n + (i + 1) % n], at[n + i]});
  }
  return kind;
}

} // namespace

CellTypes typesOf(const MeshArrays& mesh, int threads) {
  const std::int64_t count = mesh.lists[cellTypes].size;
  if (mesh.lists[cellTypes].data == nullptr)
    return {3, "The cells have no types. Give them as EDDYLINE_CELL_TYPES."};
  const std::int64_t odd = findFirst(threads, count, [&](std::int64_t cell) {
    const std::int64_t type = typeOf(mesh, cell);
    return type < 0 || (type > vtkHexagonalPrism && type != vtkPolyhedron);
  });
  return {reduce(HostContext(threads), count, 0, larger<int>,
                 [&](std::int64_t cell) { return dimensionOf(kindOfType(typeOf(mesh, cell))); }),
          odd < 0 ? ""
                  : text("Cell ", odd, " has VTK's cell type ", typeOf(mesh, odd),
                         ", which is neither linear nor a polyhedron. Apply Tessellate or "
                         "Tetrahedralize first.")};
}

CellMesh readCells(const std::vector<MeshArrays>& parts, int dimension, bool pointData, int rank,
                   int threads) {
  std::vector<std::int64_t> firstPoint{0}, firstCell{0};
  std::vector<bool> isLesser;
  for (const MeshArrays& part : parts) {
    firstPoint.push_back(firstPoint.back() + part.points);
    firstCell.push_back(firstCell.back() + part.cells);
    isLesser.push_back(typesOf(part, threads).dimension < dimension);
  }
  if (std::max(firstPoint.back(), firstCell.back()) > Listed::mostTuples)
    fail("The meshes of one rank have over 2^30 points or cells. Use more ranks.");
  const auto originOf = [&](const std::vector<std::int64_t>& firsts, std::int64_t i, auto flags) {
    const auto part = static_cast<int>(rangeOf(firsts.data(), parts.size(), i));
    const auto tuple = static_cast<int>(i - firsts[part]);
    const MeshArrays::List& list = parts[part].*flags;
    return Origin{
        {part, tuple}, rank, isLesser[part], list.size > 0 && (list[tuple] & duplicateGhost) != 0};
  };

  CellMesh mesh{
      {firstPoint.back(), threads,
       [&](std::int64_t i) {
         const Origin origin = originOf(firstPoint, i, &MeshArrays::pointFlags);
         return CellMesh::Point{parts[origin.at.part].position(origin.at.tuple), 0, origin};
       }},
      HostArray<CellMesh::Head>(firstCell.back()),
      {}};
  mesh.corners = {firstCell.back(), threads, [&](std::int64_t i, std::vector<int>& corners) {
                    const Origin origin = originOf(firstCell, i, &MeshArrays::cellFlags);
                    const MeshArrays& part = parts[origin.at.part];
                    const bool isHidden = pointData && part.cellFlags.size > 0 &&
                                          (part.cellFlags[origin.at.tuple] & hiddenCell) != 0;
                    mesh.heads[i] = {isHidden ? CellKind::none
                                              : readCell(part, origin.at.tuple, corners),
                                     origin};
                    const auto first = static_cast<int>(firstPoint[origin.at.part]);
                    for (int& corner : corners)
                      corner = withPoint(corner, first + pointOf(corner));
                  }};
  findTolerances(mesh, threads);
  return mesh;
}

// A counting sort. Each thread has a range of points, and skips the runs of cells that have none of
// those. So it needs no atomics, and leaves each list in order.
Lists CellMesh::cellsAround(int threads) const {
  constexpr std::int64_t run = 256;
  const auto cellsOf = [&](std::int64_t i) {
    return std::pair(i * run, std::min(heads.size(), (i + 1) * run));
  };
  const HostArray<Values<int, 2>> ranges(ceilDiv(heads.size(), run), threads, [&](std::int64_t i) {
    Values<int, 2> range{{INT_MAX, -1}};
    for (const int corner :
         Row<const int>{corners[cellsOf(i).first].first, corners[cellsOf(i).second - 1].last})
      range = {{std::min(range[0], pointOf(corner)), std::max(range[1], pointOf(corner))}};
    return range;
  });
  const HostArray<int> seen(points.size()); // Each point's last cell, which may repeat it.
  const auto forEachCorner = [&](int sign, auto visit) {
    parallelFor(threads, threads, [&, sign, visit](std::int64_t part) {
      const auto low = static_cast<unsigned>(points.size() * part / threads),
                 count = static_cast<unsigned>(points.size() * (part + 1) / threads) - low;
      int* const stamps = seen.data();
      for (std::int64_t i = 0; i < ranges.size(); ++i, Heartbeat::beat()) {
        if (ranges[i][1] < std::int64_t{low} || ranges[i][0] >= std::int64_t{low} + count)
          continue;
        for (auto [cell, end] = cellsOf(i); cell < end; ++cell) {
          const int stamp = sign * static_cast<int>(cell + 1);
          for (const int corner : corners[cell])
            if (const int point = pointOf(corner);
                point - low < count && std::exchange(stamps[point], stamp) != stamp)
              visit(point, static_cast<int>(cell));
        }
      }
    });
  };
  Lists around;
  around.starts = HostArray<int>(points.size() + 1);
  int* const ends = around.starts.data() + 1;
  forEachCorner(1, [=](int point, int) { ++ends[point]; });
  // Each end is at its list's start at first, and filling the list moves it to its place.
  const int last = points.size() > 0 ? ends[points.size() - 1] : 0;
  exclusiveSum(HostContext(threads), ends, points.size());
  around.items = HostArray<int>(around.starts[points.size()] + last + spareCells);
  forEachCorner(
      -1, [=, cells = around.items.data()](int point, int cell) { cells[ends[point]++] = cell; });
  return around;
}

} // namespace eddyline
