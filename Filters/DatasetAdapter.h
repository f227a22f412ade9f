#pragma once

#include "Front/Dataset.h"

#include <vtkSmartPointer.h>

class vtkDataArray;
class vtkDataObject;

namespace eddyline {

/// One of VTK's data objects, as the engine takes it. Results go to that same object's leaves.
class DatasetAdapter : public Dataset {
public:
  /// `lastChange` is as DataVersion.h gives it.
  DatasetAdapter(vtkDataObject* data, vtkMTimeType lastChange);
  DatasetAdapter(const DatasetAdapter&) = delete;

private:
  ArrayRef Describe(vtkDataArray* array, void* data, int components) const;
  /// In place if it can be, and has the VTK type `type`.
  std::vector<ArrayRef> Read(vtkDataArray* array, int type);
  ArrayRef Receive(int block, bool cells, const ResultArray& result) const;

  vtkMTimeType LastChange;
  std::vector<vtkDataObject*> Leaves;                ///< For each block.
  std::vector<vtkSmartPointer<vtkDataArray>> Copies; ///< Of arrays that have no plain memory.
};

} // namespace eddyline
