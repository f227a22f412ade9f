// Between VTK's data objects and the engine's leaves and results.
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

  /// The leaves that are grids and have all of the arrays. Results refer to them by number.
  /// `carried` are the run's inputs from 1 on.
  std::vector<Leaf> MakeLeaves(const ArraySelection& selection,
                               const std::vector<std::string>& carried);

  /// Collective. A warning if MakeLeaves() left some leaves out, and an error if it left out all.
  std::string CheckLeftOut(Communicator& ranks) const;

  /// Whether the input is AMR, or has cells that are flagged as refined.
  bool HasLevels() const;

  /// As RunOptions::receive. It adds the result to its leaf of the output.
  ArrayRef Receive(int leaf, const ResultArray& result);

private:
  ArrayRef Describe(vtkDataArray* array, void* data, int components);
  /// In place if it can be, and has the VTK type `type`, where that is given.
  std::vector<ArrayRef> Read(vtkDataArray* array, const Extent3& points, bool cells,
                             int type = VTK_VOID);
  /// Its vtkGhostType, if it has one.
  ArrayRef ReadFlags(vtkDataSet* dataset, const Extent3& points, bool cells);

  vtkDataObject* Target;
  vtkMTimeType LastChange;
  bool IsAmr;
  bool PassesOn;
  std::vector<std::string> OtherTypes; ///< Of the leaves that are no datasets.
  std::vector<std::string> Needed;     ///< The arrays that a leaf has to have.
  std::vector<vtkDataSet*> All;
  std::vector<std::vector<int>> Paths;
  std::vector<vtkDataSet*> Used;
  int Association = 0;
  std::vector<vtkSmartPointer<vtkDataArray>> Copies; ///< Of arrays that have no plain memory.
};

} // namespace eddyline
