// Finds the box of each cell of a mesh.
#pragma once

#include "Domain/BoxTree.h"
#include "Domain/MeshArrays.h"
#include "Platform/HostArray.h"

#include <string>

namespace eddyline {

class CellBoxes {
public:
  /// Why the cells are no boxes of one kind; empty if they are.
  std::string refusal;
  Index3 flat{};  ///< 1 on the axes along which the cells have no thickness.
  int depth = -1; ///< In a tree, how many levels the deepest leaf is below its root.
  std::vector<std::uint8_t> used; ///< If asked for, whether each point belongs to a cell.

  /// Throws if the mesh refers to points or nodes that it does not have.
  CellBoxes(const MeshArrays& mesh, bool marksPoints, int threads);

  std::int64_t size() const { return boxes_.size(); }
  const Box& operator[](std::int64_t cell) const { return boxes_[cell]; }
  /// False for a cell without points, and for a node of a tree that is no leaf.
  bool has(std::int64_t cell) const { return boxes_[cell].lo[0] <= boxes_[cell].hi[0]; }

private:
  void readCells(const MeshArrays& mesh, int threads);
  void readTree(const MeshArrays& mesh, int threads);

  HostArray<Box> boxes_;
};

} // namespace eddyline
