#pragma once

#include "Front/Dataset.h"

#include <vtkSmartPointer.h>

class vtkDataArray;
class vtkDataObject;

namespace eddyline {

/// One of VTK's data objects, as the engine takes it. Results go to that same object's leaves.
class DatasetAdapter : public Dataset {
public:
  /// `lastChange` is when the values in `data` last changed, from LastChange() in DataVersion.h.
  DatasetAdapter(vtkDataObject* data, vtkMTimeType lastChange);
  DatasetAdapter(const DatasetAdapter&) = delete;

private:
  ArrayRef Describe(vtkDataArray* array, void* data, int components) const;
  /// Refers to the array's own memory if that holds plain values of VTK's `type`, else to a copy.
  std::vector<ArrayRef> Read(vtkDataArray* array, int type);
  ArrayRef Receive(int block, bool cells, const ResultArray& result) const;

  vtkMTimeType LastChange;
  std::vector<vtkDataObject*> Leaves;                ///< The leaf of each block.
  std::vector<vtkSmartPointer<vtkDataArray>> Copies; ///< Copies of arrays without plain memory.
};

} // namespace eddyline
