#include "Trees.h"

#include "Grid/Error.h"
#include "Grid/Threads.h"
#include "VtkVersions.h"

#include <vtkCompositeDataIterator.h>
#include <vtkCompositeDataSet.h>
#include <vtkDataObjectTreeIterator.h>
#include <vtkFieldData.h>
#include <vtkMultiBlockDataSet.h>
#include <vtkSmartPointer.h>

namespace eddyline {
namespace {

constexpr int MaxDepth = 100;

using Objects = std::vector<vtkSmartPointer<vtkDataObject>>;

/// Calls `visit(child)` with an iterator at each child of a tree's node.
template <class F>
void ForEachChild(vtkCompositeDataSet* node, F visit) {
  const auto child = vtk::TakeSmartPointer(node->NewIterator());
  child->SkipEmptyNodesOff();
  if (auto* inTree = vtkDataObjectTreeIterator::SafeDownCast(child); inTree && !IsAmr(node)) {
    inTree->VisitOnlyLeavesOff();
    inTree->TraverseSubTreeOff();
  }
  for (child->InitTraversal(); !child->IsDoneWithTraversal(); child->GoToNextItem())
    visit(child.Get());
}

void Walk(vtkDataObject* node, std::vector<int>& path, const VisitLeaf& visit) {
  if (auto* branch = vtkCompositeDataSet::SafeDownCast(node)) {
    path.push_back(0);
    ForEachChild(branch, [&](vtkCompositeDataIterator* child) {
      Walk(child->GetCurrentDataObject(), path, visit);
      ++path.back();
    });
    path.pop_back();
  } else if (node) {
    visit(node, path);
  }
}

/// Gives `to`, which has the structure of `from`, the same field data, and leaves from `next` on.
void FillTree(vtkCompositeDataSet* from, vtkCompositeDataSet* to, Objects::iterator& next) {
  to->GetFieldData()->ShallowCopy(from->GetFieldData());
  ForEachChild(from, [&](vtkCompositeDataIterator* child) {
    if (auto* branch = vtkCompositeDataSet::SafeDownCast(child->GetCurrentDataObject()))
      FillTree(branch, vtkCompositeDataSet::SafeDownCast(to->GetDataSet(child)), next);
    else if (child->GetCurrentDataObject())
      to->SetDataSet(child, *next++);
  });
}

} // namespace

void CheckDepth(vtkDataObject* node, int depth) {
  // Only multiblocks nest at will. Starting an iterator on one costs the square of its depth.
  auto* branch = vtkMultiBlockDataSet::SafeDownCast(node);
  if (branch && depth == MaxDepth)
    fail("The tree is nested more than ", MaxDepth, " deep. Put its blocks into a flatter one.");
  for (unsigned child = 0; branch && child < branch->GetNumberOfBlocks(); ++child)
    CheckDepth(branch->GetBlock(child), depth + 1);
}

void ForEachLeaf(vtkDataObject* root, const VisitLeaf& visit) {
  std::vector<int> path;
  Walk(root, path, visit);
}

void CopyTree(vtkDataObject* from, vtkDataObject* to, int threads, int share, int shares) {
  auto* tree = vtkCompositeDataSet::SafeDownCast(from);
  if (!tree)
    return to->ShallowCopy(from);
  Objects leaves;
  ForEachLeaf(tree, [&](vtkDataObject* leaf, const auto&) { leaves.emplace_back(leaf); });
  const auto count = static_cast<std::int64_t>(leaves.size());
  // For small patches, making VTK's objects takes longer than computing the results.
  parallelFor(count < 100 ? 1 : threads, count, [&](std::int64_t i) {
    const vtkSmartPointer<vtkDataObject> original = std::exchange(leaves[i], nullptr);
    if (i * shares / count != share)
      return;
    leaves[i] = vtk::TakeSmartPointer(original->NewInstance());
    leaves[i]->ShallowCopy(original);
  });
  auto* copy = vtkCompositeDataSet::SafeDownCast(to);
  copy->CopyStructure(tree);
  auto next = leaves.begin();
  FillTree(tree, copy, next);
}

} // namespace eddyline
