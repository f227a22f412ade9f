#include "Domain/Unstructured/CellMesh.h"

#include "Grid/Select.h"
#include "Platform/Hashes.h"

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

/// Copies of a point differ by the rounding of floats, or of a solver's formula for its elements.
/// A point is never taken for the other end of an edge, unless that edge is collapsed.
void findTolerances(const CellMesh& mesh, int threads) {
  const HostArray<std::uint32_t> shortest(mesh.points.size()); // The complement of a float's bits.
  parallelFor(
      threads, mesh.heads.size(), [&](std::int64_t number) __attribute__((flatten)) {
        const Cell cell = mesh.cell(number);
        double reach = 0;
        for (const int corner : cell.corners) {
          const CellMesh::Point& point = mesh.points[pointOf(corner)];
          const Vector<double> way =
              point.position - mesh.points[pointOf(cell.corners[0])].position;
          if (!isFinite(point.position[0] + point.position[1] + point.position[2]))
            fail("Cell ", mesh.heads[number].origin.at.tuple, " has the point ",
                 point.origin.at.tuple, ", whose position is not finite. Mend the mesh.");
          reach = largestMagnitude(way, reach);
        }
        cell.forEachEdge([&](int a, int b) {
          if (a > b && dimensionOf(cell.kind) == 3) // The edge comes again.
            return;
          const double length = largestMagnitude(mesh.points[a].position - mesh.points[b].position);
          const std::uint32_t bits = ~bitCast<std::uint32_t>(static_cast<float>(length));
          for (const int point : {a, b})
            if (length > 1e-9 * reach && bits > atomic::load(&shortest[point]))
              atomic::update(&shortest[point],
                             [&](std::uint32_t old) { return std::max(old, bits); });
        });
      });
  parallelFor(threads, mesh.points.size(), [&](std::int64_t i) {
    const double edge = shortest[i] != 0 ? bitCast<float>(~shortest[i]) : 0;
    mesh.points[i].tolerance = static_cast<float>(
        std::clamp(2e-6 * largestMagnitude(mesh.points[i].position), 1e-4 * edge, 1e-2 * edge));
  });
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

Lists CellMesh::cellsAround(int threads) const {
  // A counting sort. Filling each range from its end leaves its start in its place.
  const HostArray<int> starts(points.size() + 1), cells(corners.items.size());
  parallelFor(threads, cells.size(),
              [&](std::int64_t i) { atomic::add(&starts[pointOf(corners.items[i])], 1); });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  parallelFor(threads, heads.size(), [&](std::int64_t cell) {
    for (const int corner : corners[cell])
      cells[atomic::add(&starts[pointOf(corner)], -1) - 1] = static_cast<int>(cell);
  });
  return {points.size(), threads, [&](std::int64_t point, std::vector<int>& around) {
            around.assign(cells.data() + starts[point], cells.data() + starts[point + 1]);
            std::sort(around.begin(), around.end());
            around.erase(std::unique(around.begin(), around.end()), around.end());
          }};
}

} // namespace eddyline
