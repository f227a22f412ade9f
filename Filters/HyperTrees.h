// The trees of a hyper tree grid as one array, which is what the engine takes.
#pragma once

#include <vtkDataArray.h>
#include <vtkSmartPointer.h>

#include <memory>
#include <vector>

class vtkHyperTree;
class vtkHyperTreeGrid;

namespace eddyline {

struct TreeNodes {
  vtkSmartPointer<vtkDataArray> array; ///< As Dataset::Mesh::nodes.
  std::vector<std::uintptr_t> key;     ///< Tells the trees from others. Shallow copies share it.
  /// The key has addresses within these trees, which no others can get while they exist.
  std::vector<vtkSmartPointer<vtkHyperTree>> trees;
};

/// The number of tuples in the grid's arrays, which may have room for cells that are in no tree.
vtkIdType CountCells(vtkHyperTreeGrid* grid);

/// The nodes are made anew unless someone still holds those of the same trees. `changed` is from
/// LastChangeByHand(), since VTK keeps no time for a change within a tree.
std::shared_ptr<const TreeNodes> NodesOf(vtkHyperTreeGrid* grid, int threads, vtkMTimeType changed);

} // namespace eddyline
