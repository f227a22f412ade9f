// Walks and copies VTK's composite datasets, whatever their kind.
#pragma once

#include <functional>
#include <vector>

class vtkDataObject;

namespace eddyline {

/// Throws if a tree is nested so deeply that VTK would take long to walk it.
void CheckDepth(vtkDataObject* node, int depth = 0);

/// A callback that gets a leaf, and the child numbers from the root down to that leaf.
using VisitLeaf = std::function<void(vtkDataObject*, const std::vector<int>&)>;

/// Calls `visit` for each leaf, in the order of the tree. `root` may be a leaf itself.
void ForEachLeaf(vtkDataObject* root, const VisitLeaf& visit);

/// Gives `to` the structure of `from`, and shallow copies of its leaves: of all leaves, or of one
/// `share` among several equal `shares`. `from` and `to` may be leaves themselves.
void CopyTree(vtkDataObject* from, vtkDataObject* to, int threads, int share = 0, int shares = 1);

} // namespace eddyline
