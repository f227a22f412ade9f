#include "HyperTrees.h"

#include "Grid/Error.h"
#include "Grid/Threads.h"

#include <vtkBitArray.h>
#include <vtkCellData.h>
#include <vtkHyperTree.h>
#include <vtkHyperTreeGrid.h>
#include <vtkTypeInt32Array.h>
#include <vtkTypeInt64Array.h>

#include <deque>

namespace eddyline {
namespace {

constexpr int RootsParent = -1, InNoTree = -2;

/// A cell by VTK's number for it within its tree.
struct Vertex {
  vtkHyperTree* tree;
  vtkIdType number;
  unsigned level;
};

/// `roots` has the index of each of the `trees` in the grid.
template <class Array>
vtkSmartPointer<vtkDataArray> MakeNodes(vtkHyperTreeGrid* grid, const TreeNodes& of,
                                        const std::vector<vtkIdType>& roots, int threads) {
  using Value = typename Array::ValueType;
  const vtkIdType cells = CountCells(grid);
  const vtkNew<Array> array;
  array->SetNumberOfComponents(2);
  if (!array->SetNumberOfValues(2 * cells))
    throw std::bad_alloc();
  Value* const nodes = array->GetPointer(0);
  parallelFor(threads, 2 * cells, [&](std::int64_t i) { nodes[i] = InNoTree; });

  vtkBitArray* const mask = grid->HasMask() ? grid->GetMask() : nullptr;
  const unsigned deepest = grid->GetDepthLimiter(), children = grid->GetNumberOfChildren();
  // Writes a vertex's node, and adds the vertex to `open` if its children are still to be written.
  const auto write = [&](const Vertex& vertex, vtkIdType parent, vtkIdType place, auto& open) {
    const vtkIdType cell = vertex.tree->GetGlobalIndexFromLocal(vertex.number);
    if (cell < 0 || cell >= cells)
      fail("A cell of the hyper tree grid has the global index ", cell, ", but the grid has ",
           cells, " cells. Give each tree its global indices, and each array a value for each.");
    if (mask && cell < mask->GetNumberOfValues() && mask->GetValue(cell))
      return;
    nodes[2 * cell] = static_cast<Value>(parent);
    nodes[2 * cell + 1] = static_cast<Value>(place);
    if (vertex.level < deepest && !vertex.tree->IsLeaf(vertex.number))
      open.push_back(vertex);
  };
  const auto writeChildren = [&](const Vertex parent, auto& open) {
    const vtkIdType cell = parent.tree->GetGlobalIndexFromLocal(parent.number);
    const vtkIdType first = parent.tree->GetElderChildIndex(static_cast<unsigned>(parent.number));
    for (unsigned child = 0; child < children; ++child)
      write({parent.tree, first + child, parent.level + 1}, cell, child, open);
  };

  std::deque<Vertex> branches;
  const unsigned* const size = grid->GetCellDims();
  for (std::size_t n = 0; n < roots.size(); ++n) {
    unsigned i = 0, j = 0, k = 0;
    grid->GetLevelZeroCoordinatesFromIndex(roots[n], i, j, k);
    write({of.trees[n], 0, 0}, RootsParent, i + size[0] * (j + vtkIdType{size[1]} * k), branches);
  }
  // A grid may be one tree, so its top is opened until all threads have enough branches.
  for (; !branches.empty() && branches.size() < 4096; branches.pop_front())
    writeChildren(branches.front(), branches);
  parallelFor(threads, static_cast<std::int64_t>(branches.size()), [&](std::int64_t branch) {
    for (std::vector<Vertex> open{branches[branch]}; !open.empty();) {
      const Vertex parent = open.back();
      open.pop_back();
      writeChildren(parent, open);
    }
  });
  return array.Get();
}

} // namespace

vtkIdType CountCells(vtkHyperTreeGrid* grid) {
  vtkAbstractArray* first = grid->GetCellData()->GetAbstractArray(0);
  return std::max(grid->GetNumberOfCells(), first ? first->GetNumberOfTuples() : 0);
}

std::shared_ptr<const TreeNodes> NodesOf(vtkHyperTreeGrid* grid, int threads,
                                         vtkMTimeType changed) {
  const auto nodes = std::make_shared<TreeNodes>();
  const auto addToKey = [&](auto... parts) {
    nodes->key.insert(nodes->key.end(), {static_cast<std::uintptr_t>(parts)...});
  };
  const unsigned* const size = grid->GetCellDims();
  const vtkIdType cells = CountCells(grid);
  addToKey(changed, cells, size[0], size[1], size[2], grid->GetTransposedRootIndexing(),
           grid->GetDepthLimiter(), grid->HasMask() ? grid->GetMask()->GetMTime() : 0);
  std::vector<vtkIdType> roots;
  vtkHyperTreeGrid::vtkHyperTreeGridIterator trees;
  grid->InitializeTreeIterator(trees);
  for (vtkIdType root = 0; vtkHyperTree* tree = trees.GetNextTree(root);) {
    roots.push_back(root);
    nodes->trees.emplace_back(tree);
    std::size_t parents = 0;
    addToKey(root, reinterpret_cast<std::uintptr_t>(tree->GetElderChildIndexArray(parents)),
             tree->GetNumberOfVertices(), tree->GetGlobalIndexFromLocal(0));
  }

  static std::mutex mutex;
  static std::vector<std::weak_ptr<const TreeNodes>> known;
  const std::lock_guard lock(mutex);
  known.erase(std::remove_if(known.begin(), known.end(), [](auto& old) { return old.expired(); }),
              known.end());
  for (const auto& entry : known)
    if (auto old = entry.lock(); old && old->key == nodes->key)
      return old;
  nodes->array = std::max(cells, grid->GetMaxNumberOfTrees()) <= VTK_TYPE_INT32_MAX
                     ? MakeNodes<vtkTypeInt32Array>(grid, *nodes, roots, threads)
                     : MakeNodes<vtkTypeInt64Array>(grid, *nodes, roots, threads);
  known.emplace_back(nodes);
  return nodes;
}

} // namespace eddyline
