// Between VTK's data objects and the library's leaves and results.
#pragma once

#include "ArrayCatalog.h"
#include "Run/Run.h"

#include <vtkSmartPointer.h>

class vtkDataArray;
class vtkDataObject;

namespace eddyline {

class DatasetAdapter {
public:
  /// With `passOn`, gives `output` the input's structure, and leaves that share the input's arrays.
  DatasetAdapter(vtkDataObject* input, vtkDataObject* output, bool passOn, vtkMTimeType lastChange,
                 int threads);

  vtkDataObject* Output() const { return this->Target; }

  /// The leaves that have points.
  const std::vector<vtkDataSet*>& Datasets() const { return this->All; }

  /// The leaves that are grids and have the selected arrays. Results refer to them by number.
  std::vector<Leaf> MakeLeaves(const ArraySelection& selection);

  /// Whether the input is AMR, or has cells that are flagged as refined.
  bool HasLevels() const;

  /// Adds each result to its leaf of the output.
  ReceiveResult Receiver();

private:
  ArrayRef Describe(vtkDataArray* array, void* data, int components);
  /// In place if it can be, and has the VTK type `type`, where that is given.
  std::vector<ArrayRef> Read(vtkDataArray* array, const Leaf& leaf, int type = VTK_VOID);

  vtkDataObject* Target;
  vtkMTimeType LastChange;
  bool IsOverlapping;
  std::vector<vtkDataSet*> All;
  std::vector<std::vector<int>> Paths;
  std::vector<vtkDataSet*> Used;
  int Association = 0;
  std::vector<vtkSmartPointer<vtkDataArray>> Copies; ///< Of arrays that have no plain memory.
};

} // namespace eddyline
