// A mesh as the caller has it.
#pragma once

#include "Domain/Patch.h"
#include "Grid/Error.h"

namespace eddyline {

/// The lists that describe a mesh's cells. eddyline_c.h says what each role holds.
enum MeshList {
  treeNodes,
  cellOffsets,
  cellCorners,
  cellTypes,
  faceStarts,
  cellFaces,
  faceOffsets,
  faceCorners,
  meshLists
};

/// The bits of vtkGhostType.
enum GhostFlag : std::uint8_t {
  duplicateGhost = 1,
  hiddenPoint = 2,
  refinedCell = 8,
  hiddenCell = 32
};

/// One value of a row of tuples.
template <class T>
T valueIn(const ArrayRef& array, std::int64_t tuple, int component = 0) {
  return withScalar(array.type, [&](auto zero) {
    return static_cast<T>(
        reinterpret_cast<const decltype(zero)*>(array.data + tuple * array.stride[0])[component]);
  });
}

struct MeshArrays {
  /// Integers. A list that the mesh lacks has no data.
  struct List : ArrayRef {
    std::int64_t size = 0;

    std::int64_t operator[](std::int64_t i) const { return valueIn<std::int64_t>(*this, i); }
  };

  std::int64_t points = 0, cells = 0;
  std::vector<ArrayRef> positions;
  std::array<List, meshLists> lists;
  List pointFlags, cellFlags; ///< The bits of GhostFlag.
  std::array<std::vector<double>, 3> rootPlanes;
  int branchFactor = 2;

  bool isTree() const { return lists[treeNodes].data != nullptr; }
  bool isCloud() const { return !isTree() && lists[cellOffsets].data == nullptr; }

  Vector<double> position(std::int64_t point) const {
    const ArrayRef& x = positions[0];
    if (x.components < 3)
      return {{valueIn<double>(x, point), valueIn<double>(positions[1], point),
               valueIn<double>(positions.back(), point)}};
    return withScalar(x.type, [&](auto zero) {
      const auto* const at = reinterpret_cast<const decltype(zero)*>(x.data + point * x.stride[0]);
      return Vector<double>{
          {static_cast<double>(at[0]), static_cast<double>(at[1]), static_cast<double>(at[2])}};
    });
  }

  /// Appends the points that entries of a list name for a cell. Throws unless all of them exist.
  void addPoints(std::int64_t cell, MeshList list, std::int64_t first, std::int64_t end,
                 std::vector<int>& found) const {
    if (first < 0 || end < first || end > lists[list].size)
      fail("Cell ", cell, " has the offsets ", first, " and ", end, " in a connectivity of ",
           lists[list].size, " entries. Mend the mesh.");
    found.resize(found.size() + (end - first));
    int* const added = found.data() + (found.size() - (end - first));
    withScalar(lists[list].type, [&](auto zero) {
      for (std::int64_t corner = first; corner < end; ++corner) {
        const auto point = static_cast<std::int64_t>(*reinterpret_cast<const decltype(zero)*>(
            lists[list].data + corner * lists[list].stride[0]));
        if (point < 0 || point >= points)
          fail("Cell ", cell, " has the point ", point, ", but the mesh has ", points,
               " points. Mend the mesh.");
        added[corner - first] = static_cast<int>(point);
      }
    });
  }

  void addCorners(std::int64_t cell, std::vector<int>& found) const {
    addPoints(cell, cellCorners, lists[cellOffsets][cell], lists[cellOffsets][cell + 1], found);
  }

  /// How far the type of the positions may have rounded a coordinate, as a share of its magnitude.
  /// The planes between a tree's roots come as doubles, which may have been floats.
  double rounding() const {
    return isTree() || positions[0].type == ScalarType::float32 ? 0x1p-23 : 1e-13;
  }
};

/// What the types of a mesh's cells say about it.
struct CellTypes {
  int dimension;       ///< The most that a cell has.
  std::string refusal; ///< Names the first cell whose type is not taken, if there is one.
};
CellTypes typesOf(const MeshArrays& mesh, int threads);

} // namespace eddyline
