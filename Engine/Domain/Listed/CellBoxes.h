// Reads a mesh as the caller has it, and finds the box of each cell.
#pragma once

#include "Domain/BoxTree.h"
#include "Domain/Patch.h"
#include "Grid/HostAlgorithms.h"
#include "Platform/HostMemory.h"

#include <string>

namespace eddyline {

/// One mesh, as Dataset::Mesh describes it. An array that it lacks has no data.
struct MeshArrays {
  std::int64_t points = 0, cells = 0, cornerCount = 0;
  std::vector<ArrayRef> positions;
  ArrayRef offsets, corners, nodes;
  std::array<std::vector<double>, 3> rootPlanes;
  int branchFactor = 2;

  bool isTree() const { return nodes.data != nullptr; }
  bool isCloud() const { return !isTree() && offsets.data == nullptr; }

  Vector<double> position(std::int64_t point) const {
    const ArrayRef& x = positions[0];
    if (x.components < 3)
      return {{read<double>(x, point), read<double>(positions[1], point),
               read<double>(positions.back(), point)}};
    return withScalar(x.type, [&](auto zero) {
      const auto* const at = reinterpret_cast<const decltype(zero)*>(x.data + point * x.stride[0]);
      return Vector<double>{
          {static_cast<double>(at[0]), static_cast<double>(at[1]), static_cast<double>(at[2])}};
    });
  }
  /// A node's parent in its tree, or -1 for a root, or -2 if the node is in none.
  std::int64_t parent(std::int64_t node) const { return read<std::int64_t>(nodes, node); }
  /// How far the type of the positions may have rounded a coordinate, as a share of its magnitude.
  double rounding() const;

  template <class T>
  static T read(const ArrayRef& array, std::int64_t tuple, int component = 0) {
    return withScalar(array.type, [&](auto zero) {
      return static_cast<T>(
          reinterpret_cast<const decltype(zero)*>(array.data + tuple * array.stride[0])[component]);
    });
  }
};

class CellBoxes {
public:
  /// Why the cells are no boxes of one kind; empty if they are.
  std::string refusal;
  Index3 flat{};  ///< 1 on the axes along which the cells have no thickness.
  int depth = -1; ///< In a tree, how many levels the deepest leaf is below its root.
  std::vector<std::uint8_t> used; ///< If asked for, whether each point belongs to a cell.

  /// Throws if the mesh refers to points or nodes that it does not have.
  CellBoxes(const MeshArrays& mesh, bool marksPoints, int threads);

  std::int64_t size() const { return size_; }
  const Box& operator[](std::int64_t cell) const { return boxes()[cell]; }
  /// False for a cell without points, and for a node of a tree that is no leaf.
  bool has(std::int64_t cell) const { return boxes()[cell].lo[0] <= boxes()[cell].hi[0]; }

private:
  Box* boxes() const { return reinterpret_cast<Box*>(memory_.data()); }
  void readCells(const MeshArrays& mesh, int threads);
  void readTree(const MeshArrays& mesh, int threads);

  std::int64_t size_;
  HostMemory memory_;
};

/// The lowest `i` below `count` for which `test(i)` holds, or -1. Tests run side by side.
template <class F>
std::int64_t findFirst(int threads, std::int64_t count, F test) {
  const std::int64_t first = reduce(HostContext(threads), count, count, smaller<std::int64_t>,
                                    [&](std::int64_t i) { return test(i) ? i : count; });
  return first < count ? first : -1;
}

} // namespace eddyline
