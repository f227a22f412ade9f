#pragma once

#include "Front/Dataset.h"

#include <vtkSmartPointer.h>

class vtkAlgorithm;
class vtkDataArray;
class vtkDataObject;
class vtkObject;

namespace eddyline {

struct TreeNodes;

/// One of VTK's data objects, as the engine takes it. Results go to that same object's leaves.
class DatasetAdapter : public Dataset {
public:
  /// `data` is `original` or a shallow copy of it. `producer` has made `original`, or is null.
  DatasetAdapter(vtkDataObject* data, vtkDataObject* original, vtkAlgorithm* producer, int threads);
  DatasetAdapter(const DatasetAdapter&) = delete;

  const vtkMTimeType LastChange; ///< When the values last changed, as DataVersion.h has it.
  /// The nodes of the hyper tree grids that were read. Holding them spares the next run the work.
  std::vector<std::shared_ptr<const TreeNodes>> Nodes;

private:
  ArrayRef Describe(vtkDataArray* array, void* data, int components) const;
  /// Refers to the array's own memory if that holds plain values of VTK's `type`, else to a copy.
  std::vector<ArrayRef> Read(vtkDataArray* array, int type);
  /// One of a mesh's own arrays, whose version does not change with the values on the mesh.
  std::vector<ArrayRef> ReadMesh(const Array& described);
  ArrayRef Receive(int block, bool cells, const ResultArray& result) const;

  vtkMTimeType LastChangeByHand;
  int Threads;
  std::vector<vtkDataObject*> Leaves;             ///< The leaf of each block.
  std::vector<vtkSmartPointer<vtkObject>> Copies; ///< Of arrays and cells without plain memory.
};

} // namespace eddyline
