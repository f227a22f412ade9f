// Between VTK's data objects and the library's leaves and results.
#pragma once

#include "ArrayCatalog.h"
#include "Engine/Run.h"

#include <vtkSmartPointer.h>

class vtkCompositeDataSet;
class vtkDataArray;
class vtkDataObject;

namespace eddyline {

class DatasetAdapter {
public:
  /// Gives `output` the input's structure, and leaves that share the input's arrays.
  DatasetAdapter(vtkDataObject* input, vtkDataObject* output, vtkMTimeType lastChange);

  /// The output's leaves that have points.
  const std::vector<vtkDataSet*>& Datasets() const { return this->All; }

  /// The leaves that are grids and have the selected arrays. Results refer to them by number.
  std::vector<Leaf> MakeLeaves(const ArraySelection& selection, const double maskRange[2]);

  /// Adds an array to the output that owns the result's memory.
  ArrayRef AddResult(const ResultArray& result);

private:
  void AddLeaf(vtkDataObject* leaf, const std::vector<int>& path);
  /// Takes the leaves from the back of `copies`.
  void FillTree(vtkCompositeDataSet* from, vtkCompositeDataSet* to, std::vector<int>& path,
                std::vector<vtkSmartPointer<vtkDataObject>>& copies);
  ArrayRef Describe(vtkDataArray* array, void* data, int components);
  /// In place if it can be, and has the VTK type `type`, where that is given.
  std::vector<ArrayRef> Read(vtkDataArray* array, const Leaf& leaf, int type = VTK_VOID);

  vtkMTimeType LastChange;
  std::vector<vtkDataSet*> All;
  std::vector<std::vector<int>> Paths;
  std::vector<vtkDataSet*> Used;
  int Association = 0;
  std::vector<vtkSmartPointer<vtkDataArray>> Copies; ///< Of arrays that have no plain memory.
};

} // namespace eddyline
